"""Markdown tables and their cells."""

import re

from tabulate import tabulate

from nodewise.evaluation.diff.scores import ScoreChange
from nodewise.evaluation.formatting import UNDEFINED, format_difference, format_interval

MAX_ROW_COUNT = 40
MAX_CODE_SPAN_LENGTH = 200
VERDICTS = ("better", "worse", "within noise")


def format_score_cell(score: float | None) -> str:
    return UNDEFINED if score is None else f"{score:.4f}"


def format_change_cells(change: ScoreChange) -> list[str]:
    before, after, difference = change
    return [
        format_score_cell(before),
        format_score_cell(after),
        format_difference(difference.mean),
        format_interval(difference.low, difference.high),
        difference.get_verdict(*VERDICTS),
    ]


def format_table(header: list[str], rows: list[list[str]]) -> str:
    """The first MAX_ROW_COUNT rows, without padding. Empty if there are no rows."""
    if not rows:
        return ""
    table = tabulate(rows[:MAX_ROW_COUNT], header, "github", stralign=None, disable_numparse=True)
    omitted_count = len(rows) - MAX_ROW_COUNT
    return f"{table}\n\nAnd {omitted_count:,} more." if omitted_count > 0 else table


def format_code(text: str) -> str:
    """A code span, in which users' text cannot become a link, a mention or another cell."""
    text = re.sub(r"\\*\|", r"\\|", " ".join(text.split()).replace("`", "'"))
    return f"`{text[:MAX_CODE_SPAN_LENGTH] or ' '}`"
