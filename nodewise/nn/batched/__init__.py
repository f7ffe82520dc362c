"""Training of many runs as one batch. It is made for a GPU, and gives equal results on a CPU."""
