"""Digests that replace row values in a saved model, where only equality is needed.

They are unkeyed, so that outputs are reproducible. A digest cannot be decoded, but anyone can test
a guessed value against it.
"""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

_TARGET_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # odd, so that an edge differs from its reverse


def digest_texts(texts: Iterable[str]) -> list[str]:
    """The 64-bit BLAKE2b digest of each text, in hexadecimal."""
    return [blake2b(text.encode(), digest_size=8).hexdigest() for text in texts]


def find_digest_indices(values: Any, digests: Sequence[str]) -> np.ndarray:
    """For each of the Arrow strings `values`, the index of its digest in `digests`, or -1."""
    encoded = values.fill_null("").dictionary_encode()
    index_by_digest = {digest: index for index, digest in enumerate(digests)}
    indices = [
        index_by_digest.get(digest, -1) for digest in digest_texts(encoded.dictionary.to_pylist())
    ]
    return np.array(indices, np.int32)[encoded.indices.to_numpy()]


def digest_ids(ids: Iterable[str]) -> np.ndarray:
    """`digest_texts` as unsigned integers."""
    return np.frombuffer(bytes.fromhex("".join(digest_texts(ids))), "<u8")


def digest_edges(ids: Iterable[str], targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """One unsigned integer for each edge, whose ends are indices into `ids`."""
    by_node = digest_ids(ids)
    return by_node[targets] * _TARGET_FACTOR + by_node[sources]


def digest_id_pairs(pairs: Sequence[Sequence[str]]) -> list[int]:
    """The sorted `digest_edges` of edges that are given as [target id, source id]."""
    targets = 2 * np.arange(len(pairs))
    ids = (node for pair in pairs for node in pair)
    return sorted(digest_edges(ids, targets, targets + 1).tolist())
