"""Bytes on disk: compression, archives, atomic writes, locks, delimited text and HDF5."""
