"""Word vectors: one HDF5 format, and ways to train or import them."""
