"""The Textual screens: a live table, a guided game and a replay."""
