"""Sparse operators, layers and the training loop that all neural networks share."""
