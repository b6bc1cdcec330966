"""Runs the screens on any terminal: over SSH, in a browser or in front of us."""
