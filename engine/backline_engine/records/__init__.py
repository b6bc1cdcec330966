"""A game as its steps: reading a record, and playing it again."""
