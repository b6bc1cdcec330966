"""A game's folder: its files, its manifest and its TOML."""
