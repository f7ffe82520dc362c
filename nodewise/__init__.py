"""Node classification as a reproducible DVC pipeline."""
