"""One module for each figure. Its `draw_figure` takes `Results` and returns a Figure."""
