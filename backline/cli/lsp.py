"""`backline lsp`."""


def lsp() -> None:
    """Be an editor's language server, on standard input and output.

    It checks, completes and renames in .rules files, and in the rules inside TOML files.
    """
    # Imported here so that the other commands start without pygls.
    from backline.workshop.editor.server import serve

    serve()
