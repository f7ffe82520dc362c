"""Timings beside PyG. `make bench` runs them all."""
