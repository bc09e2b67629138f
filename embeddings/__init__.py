"""How the bundled word vectors are built."""
