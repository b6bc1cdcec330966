"""What `backline train` learns: the features of a position, and the file of their weights."""
