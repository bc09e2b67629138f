"""BioC. XML and JSON share one reading and one writing, in the shape of BioC JSON."""
