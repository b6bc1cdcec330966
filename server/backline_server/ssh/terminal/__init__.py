"""A terminal, at the far end of a channel or local: its keys, its screen and its lines."""
