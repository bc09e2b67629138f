"""The last step of `biomedical`: it learns its own labels, as the vocabularies correct them."""
