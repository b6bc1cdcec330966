"""Learns the bots' estimate by self-play. Only the process that fits it loads NumPy."""
