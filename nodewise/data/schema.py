"""How a source was read and encoded. A saved model stores it, to treat new nodes alike."""

from typing import Any, TypedDict


class ColumnSchema(TypedDict, total=False):
    kind: str  # number, boolean, date, category or text
    spelling: str  # a number's decimal mark, a date's order, or a category's normalisation
    first_year: int  # a two-digit year is one of the 100 years from this one
    encoder: dict[str, Any]  # the state of the kind's function in `features.encoding`
    seen: list[str]  # digests of the training nodes' categories


class Schema(TypedDict, total=False):
    """JSON values only. docs/saved-model.md describes each key."""

    # From the reader, for a user's tables only.
    columns: dict[str, ColumnSchema]
    vectors: dict[str, int]
    features: list[str]
    missing: list[str]
    missing_by_value: bool
    roles: dict[str, str]
    spec: dict[str, Any]
    from_one_file: bool
    kept_columns: list[str]  # only with `keep_column`
    added_node_count: int  # only if the last nodes have no row, because only edges name them
    # From preprocess.
    excluded_columns: dict[str, str]  # a message for each, only if there are any
    weight_unit: float
    feature_count: int  # only for a graph without a table
    node_digests: list[str]
    edge_count: int
    has_edge_details: bool  # only for a graph with one-way or repeated edges
    edge_digests: list[int]
