"""Serves the same screens to browsers: a terminal emulator in a page, over a WebSocket."""
