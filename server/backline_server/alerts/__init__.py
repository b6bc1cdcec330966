"""Telling players who are not connected that it is their move, by e-mail or ntfy."""
