"""All tables and accounts together, and each visitor's way in."""
