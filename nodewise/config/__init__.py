"""The schema of params.yaml: one module for each group of sections."""
