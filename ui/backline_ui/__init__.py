"""What players see and type: full screens in Textual, and plain lines of text."""
