"""Turns instructions into steps: closures that do one thing and return where to go next."""
