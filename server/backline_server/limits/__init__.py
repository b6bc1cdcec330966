"""How much one player or client may cost the server."""
