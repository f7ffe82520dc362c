"""One encoder for each kind of column.

An encoder takes a column's `values` and a `state`. It fits an empty `state` in place, and applies a
fitted one unchanged. A state is JSON, so a saved model encodes new nodes without a pickle. It
stores categories and terms as digests. No encoder reads a label.
"""

import string
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nodewise.data.digests import digest_texts, find_digest_indices
from nodewise.data.matrices import Matrix, as_csr

EncoderState = dict[str, Any]
MAX_CATEGORY_COUNT = 1000
MAX_TERM_COUNT = 20_000
MAX_BYTES_FOR_CHARACTER_NGRAMS = 3 * 10**6


def is_blank(values: pa.Array) -> np.ndarray:
    """For each value, whether it is null, NaN or an empty string."""
    mask = values.is_null(nan_is_null=True)
    if pa.types.is_string(values.type):
        mask = pc.equal(values, "").fill_null(True)
    return mask.to_numpy(zero_copy_only=False)


def encode_number(values: pa.Array, state: EncoderState) -> Matrix:
    """Robust scaling, then asinh to compress outliers. Missing values get the median."""
    numbers = values.to_numpy(zero_copy_only=False)
    is_missing = np.isnan(numbers)
    if not state:
        state |= {
            **_fit_robust_scale(numbers[~is_missing]),
            "flags_missing": bool(is_missing.any()),
        }
    with np.errstate(over="ignore"):
        scaled = np.clip((numbers - state["centre"]) / state["spread"], -1e30, 1e30)
    return _append_missing_indicator([np.arcsinh(scaled.astype(np.float32))], is_missing, state)


def _fit_robust_scale(numbers: np.ndarray) -> EncoderState:
    if not len(numbers):
        return {"centre": 0.0, "spread": 1.0}
    lower_quartile, centre, upper_quartile = np.quantile(numbers, [0.25, 0.5, 0.75])
    deviations = abs(numbers[numbers != centre] - centre)
    # The interquartile range of a normal distribution is 1.349 standard deviations.
    spread = (upper_quartile - lower_quartile) / 1.349 or (
        np.median(deviations) if len(deviations) else 1
    )
    return {"centre": float(centre), "spread": float(spread)}


def encode_boolean(values: pa.Array, state: EncoderState) -> Matrix:
    """0 or 1, and a missing-value indicator if the fitted column had missing values."""
    numbers = values.to_numpy(zero_copy_only=False)
    state.setdefault("flags_missing", bool(np.isnan(numbers).any()))
    return _append_missing_indicator([numbers], np.isnan(numbers), state)


def encode_date(values: pa.Array, state: EncoderState) -> Matrix:
    """The timestamp, and its phase in the year, the week and (if there are times) the day."""
    days = values.to_numpy(zero_copy_only=False)
    timestamp = encode_number(values, state)
    periods = state.setdefault("periods", [365.2425, 7, *[1] * bool(np.any(days % 1 > 0))])
    angles = ((days % period * (2 * np.pi / period)).astype(np.float32) for period in periods)
    cyclic_features = [
        np.nan_to_num(function(angle)) for angle in angles for function in (np.sin, np.cos)
    ]
    return np.column_stack([timestamp, *cyclic_features])


def _append_missing_indicator(
    columns: list[np.ndarray], is_missing: np.ndarray, state: EncoderState
) -> np.ndarray:
    indicator = [is_missing] if state["flags_missing"] else []
    return np.nan_to_num(np.column_stack([*columns, *indicator]).astype(np.float32), copy=False)


def encode_category(values: pa.Array, state: EncoderState) -> Matrix:
    """One-hot, with a blank as a category of its own. A rare or unseen value is all zeros."""
    values = values.fill_null("")
    if not state:
        counts = pc.value_counts(values)
        state["categories"] = _digest_most_frequent(
            counts.field(0), counts.field(1).to_numpy(), MAX_CATEGORY_COUNT
        )
    return _encode_one_hot(values, state["categories"])


def encode_text(values: pa.Array, state: EncoderState) -> Matrix:
    """TF-IDF of character n-grams (n = 2 to 4) or, in a large column, of words."""
    from sklearn.preprocessing import normalize

    values = values.fill_null("")
    byte_count = pc.sum(pc.binary_length(values)).as_py()
    state.setdefault("pieces", byte_count <= MAX_BYTES_FOR_CHARACTER_NGRAMS)
    counts, terms = count_terms(values, state["pieces"])
    if "terms" not in state:
        state["terms"] = _digest_most_frequent(terms, np.bincount(counts.indices), MAX_TERM_COUNT)
    counts = as_csr(counts @ _encode_one_hot(terms, state["terms"]))
    if "idf" not in state:
        document_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        state["idf"] = (
            (np.log((1 + len(values)) / (1 + document_frequencies)) + 1).round(4).tolist()
        )
    counts.data = (1 + np.log(counts.data)) * np.array(state["idf"], np.float32)[counts.indices]
    return normalize(counts, copy=False) if counts.shape[1] else counts


def count_terms(values: pa.Array, use_ngrams: bool) -> tuple[sparse.csr_array, pa.Array]:
    """The rows-by-terms count matrix, and the terms: n-grams if `use_ngrams`, or else words.

    scikit-learn analyses each distinct word once, not once for each row that contains it.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    token_lists = pc.utf8_split_whitespace(values)
    words = pc.utf8_trim(token_lists.flatten(), string.punctuation).dictionary_encode()
    entries = (
        np.ones(len(words), np.float32),
        words.indices.to_numpy().copy(),
        token_lists.offsets.to_numpy().copy(),
    )
    counts = as_csr(sparse.csr_array(entries, (len(values), len(words.dictionary))))
    if not use_ngrams or not any(vocabulary := words.dictionary.to_pylist()):
        return counts, words.dictionary
    vectorizer = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), dtype=np.float32)
    counts = as_csr(counts @ vectorizer.fit_transform(vocabulary))
    return counts, pa.array(vectorizer.get_feature_names_out(), pa.string())


def _digest_most_frequent(names: pa.Array, counts: np.ndarray, max_count: int) -> list[str]:
    """The digests of the `max_count` most frequent `names` that occur at least twice.

    A name that occurs once does not generalise to another node.
    """
    table = pa.table({"name": names, "count": counts.astype(np.int64)}).filter(counts > 1)
    ranked = table.sort_by([("count", "descending"), ("name", "ascending")])
    return digest_texts(sorted(ranked["name"][:max_count].to_pylist()))


def _encode_one_hot(values: pa.Array, digests: list[str]) -> sparse.csr_array:
    indices = find_digest_indices(values, digests)
    is_known = indices >= 0
    entries = np.ones(is_known.sum(), np.float32), indices[is_known], np.r_[0, is_known.cumsum()]
    return as_csr(sparse.csr_array(entries, (len(values), len(digests))))


ENCODERS = {
    "number": encode_number,
    "boolean": encode_boolean,
    "date": encode_date,
    "category": encode_category,
    "text": encode_text,
}
