"""The graphs, methods and statistics of `benchmarks.accuracy`."""
