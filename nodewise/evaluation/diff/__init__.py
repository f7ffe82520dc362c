"""What changed between the results of two revisions, and whether it is significant."""
