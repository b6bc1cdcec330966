"""What a viewer is shown, as data: no cells, and no Textual."""
