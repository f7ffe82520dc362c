"""Combinations of several estimators."""
