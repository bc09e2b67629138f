"""From text to the arrays that the network reads, and from tags back to mentions."""
