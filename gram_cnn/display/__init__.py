"""Shows mentions and scores to people: in a terminal, a web page or a notebook."""
