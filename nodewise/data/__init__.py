"""The types that all other packages exchange, and their files."""
