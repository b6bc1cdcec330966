"""Games and mods that players send, and the records that go back to their authors."""
