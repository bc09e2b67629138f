"""How each bundled model is trained. A recipe returns the flags of the model's last stage."""
