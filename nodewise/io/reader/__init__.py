"""Reads a source of kind `tables`: node and edge tables, or one graph file."""

from nodewise.io.reader.context import TrainingContext
from nodewise.io.reader.dataset import ReadResult, read_dataset

__all__ = ["ReadResult", "TrainingContext", "read_dataset"]
