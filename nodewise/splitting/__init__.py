"""Splits of the labelled nodes, and the groups that they keep together."""
