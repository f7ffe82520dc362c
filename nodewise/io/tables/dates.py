"""Parses dates in the common formats, as days since 1970-01-01."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from nodewise.errors import UserError
from nodewise.io.tables.cells import to_text
from nodewise.io.tables.table import Table, cast_text, factorize_values, match_regex

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_TIME = r"([T ,]+\d\d?:\d\d.*)?$"
_YEAR_LAST = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)"
DATE = (
    rf"(?i)(^\d{{4}}[-/.]\d\d?[-/.]\d\d?|^(19|20)\d\d-(0\d|1[0-2])|{_YEAR_LAST}"
    rf"|^([a-z]+,? )?(\d\d?[a-z.]{{0,2}}[- ]?{_MONTH}|{_MONTH} \d\d?[a-z]{{0,2}}[, ])"
    rf",?[- ]?(\d\d){{1,2}}|^{_MONTH}(,?[- ]?\d{{4}}|-\d\d)){_TIME}"
)
_SHORT_YEAR = (
    r"^(?P<prefix>(?:\d\d?)?[^\d:][^:]*[^\d:])(?P<year>\d\d)(?P<time>(?:[T ,]+\d\d?:\d\d.*)?)$"
)
DEFAULT_FIRST_YEAR = 1950


def infer_first_year(values: pa.Array) -> int:
    """Return the first of the 100 years that the column's two-digit years denote.

    It is DEFAULT_FIRST_YEAR, or earlier where that would cut a run of years, such as dates of
    birth from 41 to 99.
    """
    if values.type != pa.string() and not pa.types.is_struct(values.type):
        return DEFAULT_FIRST_YEAR
    parts = pc.extract_regex(to_text(values).unique(), _SHORT_YEAR).drop_null()
    years = {1900 + int(year) for year in parts.field("year").unique().to_pylist()}
    first_year = DEFAULT_FIRST_YEAR
    if years.intersection(range(first_year, first_year + 5)):
        while earlier_years := years.intersection(range(first_year - 5, first_year)):
            first_year = min(earlier_years)
    return first_year if first_year > 1905 else 1930  # with no gap in the years, as Excel does


def infer_date_order(table: Table, name: str, requested: str, saved: str = "auto") -> str:
    """Return "day-first" or "month-first", from `requested` or the cells, or else `saved`."""
    if requested != "auto":
        return requested
    if pa.types.is_temporal(table.columns[name].type):
        return saved
    values = table.get_text(name)
    if not len(rows := np.flatnonzero(match_regex(values, _YEAR_LAST))):
        return saved
    parts = pc.extract_regex(values.take(rows), _YEAR_LAST)
    first, second = (parts.field(key).cast(pa.int8()).to_numpy() for key in ("first", "second"))
    is_day_first, is_month_first = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if is_day_first.any() != is_month_first.any():
        return "day-first" if is_day_first.any() else "month-first"
    if not is_day_first.any() and parts[0]["mark"].as_py() == ".":
        return "day-first"  # no country writes the month first with dots
    if not is_day_first.any() and (saved != "auto" or np.all(first == second)):
        return saved
    if is_day_first.any():
        cell = table.describe_cell(name, rows[min(is_day_first, is_month_first, key=np.sum)])
        raise UserError(f"{cell} has day and month in another order than the rest. Use one order.")
    cell = table.describe_cell(name, rows[first != second])
    raise UserError(f"{cell} is ambiguous. Add --dates day-first or --dates month-first.")


def parse_dates(values: pa.Array, order: str, first_year: int) -> np.ndarray:
    """Return NaN for a non-date. A two-digit year is one of the 100 years from `first_year`."""
    if pa.types.is_temporal(values.type):
        return _convert_to_days(values)
    values = to_text(values)
    if (timestamps := cast_text(values, pa.timestamp("us"))) is not None:  # ISO dates
        return _convert_to_days(timestamps)
    spellings, indices = factorize_values(values)
    spellings = pc.replace_substring_regex(spellings, r"\[[\w/+-]+\]$", "")  # Java's [Asia/Tokyo]
    days = np.full(len(spellings), np.nan)
    is_date, is_year_first = match_regex(spellings, DATE), match_regex(spellings, r"^\d{4}")
    texts = np.array(spellings.to_pylist(), object)
    has_short_year = is_date & match_regex(spellings, _SHORT_YEAR)
    texts[has_short_year] = [_expand_year(text, first_year) for text in texts[has_short_year]]
    for is_in_group, dayfirst in ((is_year_first, False), (~is_year_first, order == "day-first")):
        if (is_selected := is_in_group & is_date).any():
            days[is_selected] = _parse_with_pandas(texts[is_selected], dayfirst)
    return days[indices]


def _parse_with_pandas(texts: np.ndarray, dayfirst: bool) -> np.ndarray:
    """Try the first cell's format, and then the slow format "mixed" on the remaining cells."""
    days = np.full(len(texts), np.nan)
    with warnings.catch_warnings(action="ignore"):  # pandas warns about each guessed format
        for date_format in filter(None, (guess_datetime_format(texts[0], dayfirst), "mixed")):
            rows = np.isnan(days)
            parsed = pd.to_datetime(texts[rows], "coerce", dayfirst, utc=True, format=date_format)
            days[rows] = _convert_to_days(pa.array(parsed.tz_localize(None).as_unit("us")))
    return days


def _expand_year(text: str, first_year: int) -> str:
    def add_century(match: re.Match[str]) -> str:
        year = first_year + (int(match["year"]) - first_year) % 100
        return f"{match['prefix']}{year}{match['time']}"

    return re.sub(_SHORT_YEAR, add_century, text)


def _convert_to_days(values: pa.Array) -> np.ndarray:
    timestamps = values.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    return (timestamps - np.datetime64(0, "us")) / np.timedelta64(1, "D")
