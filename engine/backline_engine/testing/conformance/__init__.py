"""What must be true of every game, checked on random games of it."""
