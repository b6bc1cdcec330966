"""screen.toml: how a game arranges general panels on the table screen."""
