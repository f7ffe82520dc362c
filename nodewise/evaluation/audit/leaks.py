"""Detection of target leakage: columns that determine the label. No test label is read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodewise.data.dataset import PRIMARY_SPLIT, Dataset
from nodewise.data.features import FeatureMatrix
from nodewise.data.matrices import Matrix, concatenate_columns
from nodewise.evaluation.task_modules import import_task_module
from nodewise.features.encoding import ENCODERS, is_blank

MIN_LEAK_SCORE = 0.95
MAX_ERROR_RATIO = 0.2  # to the error of guessing, so that a dominant class is not a leak
MIN_NODE_COUNT = 12
MAX_NODE_COUNT = 20_000
MAX_TREE_NODE_COUNT = 2000
MAX_BIN_COUNT = 100


@dataclass(frozen=True)
class LabelSample(ABC):
    """Training and validation nodes in random order, on which columns get a score of at most 1."""

    table: pa.Table
    kinds: dict[str, str]  # by column name
    output_names: tuple[str, ...]
    nodes: np.ndarray
    labels: np.ndarray

    @property
    @abstractmethod
    def guessing_score(self) -> float:
        """The score of a constant prediction."""

    @abstractmethod
    def score_bins(self, bin_indices: np.ndarray) -> float:
        """The leave-one-out score of one prediction for each bin."""

    @abstractmethod
    def score_tree(self, features: Matrix, holdout_count: int) -> float:
        """The score on the first rows, of a shallow tree that is fitted on the other rows."""

    @abstractmethod
    def describe_score(self, score: float) -> str:
        """A predicate for a column with that score."""

    def describe_presence(self, name: str) -> str:
        """A predicate if having any value in the column `name` gives the label, and else ""."""
        return ""

    @property
    def leak_threshold(self) -> float:
        """The score from which a column is a leak."""
        return max(MIN_LEAK_SCORE, 1 - MAX_ERROR_RATIO * (1 - self.guessing_score))

    def compute_score(self, names: list[str], columns: FeatureMatrix | None = None) -> float:
        """The held-out score of the columns `names` together.

        `columns` has their encoded features. Without it, the sampled rows are encoded.
        """
        if len(names) == 1 and self.kinds[names[0]] != "text":
            return self.score_bins(_assign_bins(self.get_values(names[0])))
        rows = slice(MAX_TREE_NODE_COUNT)
        blocks = [
            ENCODERS[self.kinds[name]](self.get_values(name)[rows], {})
            if columns is None
            else columns.values[self.nodes[rows]][:, columns.get_column_slice(name)]
            for name in names
        ]
        features = concatenate_columns(blocks)
        holdout_count = features.shape[0] // 3
        if not features.shape[1] or holdout_count < MIN_NODE_COUNT:
            return 0.0
        return self.score_tree(features, holdout_count)

    def get_values(self, name: str) -> pa.Array:
        return self.table[name].take(self.nodes).combine_chunks()


def sample_labels(dataset: Dataset, table: pa.Table) -> LabelSample | None:
    """None if fewer than MIN_NODE_COUNT labels are known. `table` has the typed columns."""
    task, fold = dataset.task.restrict_fold(dataset.get_fold(PRIMARY_SPLIT))
    nodes = np.r_[fold.train.node_indices, fold.val.node_indices]
    labels = np.r_[fold.train.values, fold.val.values]
    if len(nodes) < MIN_NODE_COUNT:
        return None
    rows = np.random.default_rng(0).permutation(len(nodes))[:MAX_NODE_COUNT]
    kinds = {name: column["kind"] for name, column in dataset.schema["columns"].items()}
    sample_class = import_task_module(task.name, "leaks").TaskSample
    return sample_class(table, kinds, task.output_names, nodes[rows], labels[rows])


def find_leaking_columns(dataset: Dataset, table: pa.Table, columns: FeatureMatrix) -> list[str]:
    """A message for each leaking column in the schema. `columns` encodes those of `table`."""
    if not (sample := sample_labels(dataset, table)):
        return []
    messages = []
    for name in sample.kinds:
        score = sample.compute_score([name], columns)
        is_leak = score >= sample.leak_threshold
        leak = sample.describe_score(score) if is_leak else sample.describe_presence(name)
        if leak:
            availability = _describe_availability(dataset, table[name].combine_chunks())
            messages.append(
                f"The column {name!r} alone {leak}; {availability}. If it is derived from the "
                "label, list it under `ignore` in source.yaml."
            )
    return messages


def _describe_availability(dataset: Dataset, values: pa.Array) -> str:
    has_value = ~is_blank(values)[~dataset.is_labelled]
    if not len(has_value):
        return "no node is unlabelled"
    return f"{np.count_nonzero(has_value):,} of the {len(has_value):,} unlabelled nodes have it"


def _assign_bins(values: pa.Array) -> np.ndarray:
    """The index of each value's category or quantile bin."""
    if pa.types.is_string(values.type):
        return values.fill_null("").dictionary_encode().indices.to_numpy()
    numbers = np.nan_to_num(values.to_numpy(zero_copy_only=False), nan=np.inf)
    bin_edges, bin_count = np.unique(numbers), min(MAX_BIN_COUNT, len(numbers) // 5)
    if len(bin_edges) > bin_count:
        ranks = np.linspace(0, len(numbers) - 1, bin_count + 1).astype(int)
        bin_edges = np.sort(numbers)[ranks]
    return bin_edges.searchsorted(numbers, "right")
