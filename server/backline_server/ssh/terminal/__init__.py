"""An SSH channel as a terminal: its screen, its lines and its piped input."""
