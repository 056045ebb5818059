"""One parser for each UI tree format."""
