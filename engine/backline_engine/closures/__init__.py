"""Runs a program's instructions, as closures over one flat list of values."""
