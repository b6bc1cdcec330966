"""A game as research libraries want it: numbered actions, chance nodes and tensors."""
