"""What literature databases and publishers give out."""
