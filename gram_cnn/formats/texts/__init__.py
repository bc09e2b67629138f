"""Plain text and JSON Lines."""
