"""Escape the CSV cells that a spreadsheet would evaluate. All others stay verbatim, for joins."""

import re
from collections.abc import Iterable
from pathlib import Path

FORMULA_START = r"^\s*[=+@-]"
_FORMULA = re.compile(r"\s*(=.|[+-]|@.*[(!])", re.DOTALL)
# Signs or a signed number, alone or as the first class of a label set: `+/-`, `-3.5`, `-1|1`.
_SIGNED_LITERAL = re.compile(r"\s*([+/-]+|[+-][\d.,]+([eE][+-]?\d+)?%?)\s*(\|[^(!]*)?")


def escape_formulas(cells: Iterable[object], path: Path) -> dict[str, str]:
    """Map each formula among `cells` to its escaped form, and print a notice that names `path`."""
    escaped_cells = {
        cell: f"'{cell}"
        for cell in cells
        if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_LITERAL.fullmatch(cell)
    }
    if escaped_cells:
        print(
            f"{path.name}: values that a spreadsheet would run as formulas, such as "
            f"{next(iter(escaped_cells))!r}, are escaped with a leading apostrophe."
        )
    return escaped_cells
