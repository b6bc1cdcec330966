"""What comes before a game: the lobby, the new-table form and the waiting room."""
