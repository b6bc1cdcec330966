"""Lays out what a viewer is shown, and draws it into character cells. No Textual."""
