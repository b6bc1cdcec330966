"""Turns expressions into closures that read a state's slots."""
