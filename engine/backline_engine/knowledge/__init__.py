"""Who sees what, who knows what, and samples that agree with it."""
