"""The language server behind `backline lsp`. Only `server.py` knows the protocol."""
