"""Neo4j's APOC exports nodes and edges as one table."""

import numpy as np

from nodewise.io.tables.table import Table, is_one_of

NODE_KEY, EDGE_KEY = "_id", "_start"  # the columns that only nodes or only edges have a value in


def select_apoc_rows(table: Table, key: str) -> Table:
    """Keep the rows with a value in the column `key`. Return any other table unchanged."""
    if not {NODE_KEY, EDGE_KEY, "_end", "_type"} <= table.columns.keys():
        return table
    return table.drop_rows(np.flatnonzero(is_one_of(table.get_text(key), [""])))
