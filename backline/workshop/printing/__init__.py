"""Cards and rules on paper: `backline print`."""
