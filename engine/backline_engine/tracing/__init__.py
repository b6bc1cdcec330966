"""Notes what happens in a game, for coverage and for its review."""
