"""Index arithmetic that numpy lacks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

# This is the stable key of the category of blanks; `tables.category` gives its label.
NO_VALUE = "(empty)"
# OpenBLAS keeps to one thread up to this many multiplications.
LARGEST_UNSHARED_PRODUCT = 1 << 18
# Pieces that are about square are twice as quick as narrow ones.
ROWS_PER_PRODUCT = 32


def expand(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each index `counts` times, and count from 0 within each: [2, 1] gives 001, 010."""
    return runs(0, counts)


def runs(starts: np.ndarray | int, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each index `counts` times, and count up from its start within each."""
    index = np.repeat(np.arange(counts.size), counts)
    return index, np.arange(index.size) + (starts + counts - np.cumsum(counts))[index]


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply a small matrix by a wide one, in pieces that BLAS does not share among threads.

    Its threads would spin on long after the product, and take the cores from ours.
    """
    result = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    for top in range(0, len(left), ROWS_PER_PRODUCT):
        some, out = left[top : top + ROWS_PER_PRODUCT], result[top : top + ROWS_PER_PRODUCT]
        step = max(1, LARGEST_UNSHARED_PRODUCT // max(some.size, 1))
        pieces, end = right.shape[1] // step, right.shape[1] // step * step
        ins, outs = (each[:, :end].reshape(len(each), pieces, step) for each in (right, out))
        np.matmul(some, ins.swapaxes(0, 1), out=outs.swapaxes(0, 1))
        np.matmul(some, right[:, end:], out=out[:, end:])
    return result


def categorise(values: Iterable[object]) -> tuple[list[str], np.ndarray]:
    """Return the distinct values as sorted, stripped text, and each value's place in them."""
    texts = [("" if value is None else str(value).strip()) or NO_VALUE for value in values]
    names = sorted(set(texts), key=text_order)
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places[text] for text in texts], np.intp)


def text_order(text: str) -> tuple[str, str]:
    """Make a sort key that puts "zone 9" before "zone 10", and "Água" among the As."""
    plain = unicodedata.normalize("NFD", text).casefold()
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), plain), text
