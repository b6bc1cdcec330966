"""The Textual app: the lobby and the table screens."""
