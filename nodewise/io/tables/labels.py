"""Parses the label, split, mask and group columns of the node table."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.dataset import TEST, TRAIN, UNUSED, VAL
from nodewise.data.labels import NO_GROUP
from nodewise.errors import UserError, format_list
from nodewise.io.spec import TableSource
from nodewise.io.tables.columns import FALSE_TOKENS, TRUE_TOKENS
from nodewise.io.tables.ids import normalize_ids
from nodewise.io.tables.numbers import cast_numbers
from nodewise.io.tables.table import (
    DATABASE_NULL,
    Table,
    factorize_values,
    is_one_of,
    match_regex,
    normalize_name,
)
from nodewise.tasks.classification import MAX_CLASS_COUNT, UNLABELLED

DEFAULT_LABEL_NAMES = (
    "class",
    "label",
    "target",
    "y",
    "category",
    "ground truth",
    "group",
    "value",
)
PLACEHOLDERS = {"-1", "-1.000", "?", "-", "na", "n/a", "#n/a", "\\n", "nan", "null", "none", "<na>"}
PLACEHOLDERS |= {"unknown", "unlabelled", "unlabeled", "missing", "unassigned", "tbd", "tbc"}
SUBSET_BY_NAME = {"": UNUSED, "train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
SUBSET_BY_NAME |= {"val": VAL, "valid": VAL, "validation": VAL, "dev": VAL}
MASK_NAME = re.compile(r"is([a-z]+)|([a-z]+)mask")


def normalize_tokens(tokens: list[str]) -> list[str]:
    return normalize_ids(pa.array(tokens, pa.string())).to_pylist()


def encode_labels(values: pa.Array, missing: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return each cell's class index and the sorted class names.

    Spellings of one class are merged, and the most frequent one is its name.
    """
    spellings, indices = factorize_values(values)
    counts = np.bincount(indices, minlength=len(spellings))
    texts, keys = spellings.to_pylist(), normalize_ids(spellings).to_pylist()
    names: dict[str, str] = {}
    for _, spelling, key in sorted(zip(-counts, texts, keys, strict=True)):
        names.setdefault(key, key if key.lstrip("-").isdecimal() else spelling)
    missing_keys = [key + suffix for key in normalize_tokens(missing) for suffix in ("", ".000")]
    order = sorted(set(names) - {"", *missing_keys})
    if (numbers := cast_numbers(pa.array(order, pa.string()))) is not None:
        order = [order[index] for index in np.argsort(numbers, kind="stable")]
    label_of_key = {key: label for label, key in enumerate(order)}
    labels = np.array([label_of_key.get(key, UNLABELLED) for key in keys], np.int32)
    return labels[indices], [names[key] for key in order]


def has_too_many_classes(labels: np.ndarray, classes: list[str]) -> bool:
    """Whether a result of `encode_labels` looks like ids or measurements."""
    class_sizes = np.bincount(labels[labels != UNLABELLED], minlength=len(classes))
    is_id_like = np.count_nonzero(class_sizes == 1) > max(5, class_sizes.sum() / 4)
    return len(classes) > MAX_CLASS_COUNT or bool(is_id_like) or count_fractions(classes) > 10


def count_fractions(classes: list[str]) -> int:
    return int(match_regex(pa.array(classes, pa.string()), r"^-?\d*[.,]\d+$").sum())


def check_classes(
    table: Table, name: str, spec: TableSource, labels: np.ndarray, classes: list[str]
) -> None:
    """Raise unless the result of `encode_labels` for the column `name` contains classes."""
    subject = f"{table.name}: the label column {name!r}"
    if has_too_many_classes(labels, classes):
        raise UserError(
            f"{subject} has {len(classes):,} different values in "
            f"{np.count_nonzero(labels != UNLABELLED):,} rows, so it looks like an id or a "
            f"measurement, not a class (at most {MAX_CLASS_COUNT:,}). To predict a number, add "
            "--task regression. Otherwise group its values, or name another column with "
            f"--label.{suggest_label_columns(table)}"
        )
    kept_keys = normalize_tokens(spec.keep)
    for label, key in enumerate(normalize_tokens(classes)):
        if key in PLACEHOLDERS and key not in kept_keys:
            token, rows = classes[label], np.flatnonzero(labels == label)
            raise UserError(
                f"{table.describe_rows(rows)}: {len(rows):,} nodes have the label '{token}'. If it "
                f"means no label, add --missing='{token}'. If it is a class, add --keep='{token}'."
            )
    if len(classes) < 2:
        content = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise UserError(f"{subject} has {content}. Label some nodes of at least two classes.")


def match_positive_class(requested: str, classes: Sequence[str]) -> str:
    """Return the class that `requested` is a spelling of, or "" if `requested` is empty."""
    if not requested or requested in classes:
        return requested
    requested_key, *keys = normalize_tokens([requested.strip(), *classes])
    if requested_key not in keys:
        raise UserError(
            f"The positive class {requested!r} (--positive-class, positive_class) is not a "
            f"class. The classes are: {format_list(map(repr, classes), 25)}."
        )
    return classes[keys.index(requested_key)]


def suggest_label_columns(table: Table) -> str:
    """Return a sentence for an error message, or "" if no column has few distinct values."""
    names = [
        n for n in table.columns if 2 <= len(table.get_text(n).unique()) <= min(50, len(table) / 2)
    ]
    return f" Columns with few values: {format_list(names, 25)}." if names else ""


def is_split_column(values: pa.Array) -> bool:
    return bool(is_one_of(pc.utf8_lower(pc.unique(values)), SUBSET_BY_NAME).all())


def read_split(table: Table, name: str) -> np.ndarray:
    keys, indices = factorize_values(pc.utf8_lower(table.get_text(name)))
    subsets = np.array([SUBSET_BY_NAME.get(key, -1) for key in keys.to_pylist()], np.int8)[indices]
    if len(invalid_rows := np.flatnonzero(subsets < 0)):
        row = table.find_first_row(invalid_rows)
        raise UserError(
            f"{table.describe_rows(row)}: the split column {name!r} contains "
            f"{table.get_cell(name, row)!r}. Use train, val, test or a blank."
        )
    return _fill_training_set(subsets)


def find_mask_columns(table: Table, ignored: Collection[str | None]) -> dict[str, int]:
    """Return the subset that each boolean column marks, for names such as `train_mask`."""
    masks = {}
    for name in table.columns:
        match = MASK_NAME.fullmatch(normalize_name(name))
        if match and (key := match[1] or match[2]) in SUBSET_BY_NAME and name not in ignored:
            values = normalize_ids(table.get_text(name).unique())
            if is_one_of(values, [*TRUE_TOKENS, *FALSE_TOKENS, ""]).all():
                masks[name] = SUBSET_BY_NAME[key]
    # `is_valid` or `is_test` alone is an ordinary feature.
    has_mask_name = any(normalize_name(name).endswith("mask") for name in masks)
    return masks if (has_mask_name or TRAIN in masks.values()) and TEST in masks.values() else {}


def read_masks(table: Table, masks: dict[str, int]) -> np.ndarray | None:
    """Return the split that the mask columns define, or None if they overlap."""
    subsets = np.full(len(table), UNUSED, np.int8)
    for name, subset in masks.items():
        is_member = is_one_of(normalize_ids(table.get_text(name)), TRUE_TOKENS)
        if (is_member & (subsets != UNUSED)).any():
            return None
        subsets[is_member] = subset
    return _fill_training_set(subsets)


def _fill_training_set(subsets: np.ndarray) -> np.ndarray:
    """Return one split. If no node is marked for training, the unmarked nodes are used."""
    return (subsets if TRAIN in subsets else np.where(subsets == UNUSED, TRAIN, subsets))[None]


def read_groups(table: Table, name: str, missing: list[str]) -> np.ndarray:
    """Return each row's group index, which is the rank of its value, or NO_GROUP for a blank."""
    keys = normalize_ids(table.get_text(name))
    keys = pc.if_else(is_one_of(keys, normalize_tokens(["", DATABASE_NULL, *missing])), None, keys)
    return pc.index_in(keys, keys.unique().drop_null().sort()).fill_null(NO_GROUP).to_numpy()
