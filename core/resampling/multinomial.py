"""Drawing sites with replacement, at a cost that hardly grows with how many are drawn.

Independent Poisson counts are a multinomial draw of as many sites as they add up to. So the bulk of
a large draw is one Poisson count for each row of the table, and only the rest is picked one by one.
"""

from __future__ import annotations

import math

import numpy as np

# A draw of up to this many sites is quickest if they are all picked.
MOST_PICKED = 1000
# The bulk falls this many standard deviations short of the draw. About one in 700 still goes over,
# by a few sites, and is kept as it is.
SHORTFALL = 3
# A Poisson count is looked up among this many even quantiles, which lose 0.1% of its variance.
QUANTILES = 1024


class Multinomial:
    """Draws of `size` sites, counted in a table of `width` rows. `rows` holds each site's row."""

    def __init__(self, rows: np.ndarray, size: int, width: int) -> None:
        self._rows, self._size, self._width = rows, size, width
        self._quantiles: np.ndarray | None = None
        if size > MOST_PICKED:
            sites, kind = np.unique(np.bincount(rows, minlength=width), return_inverse=True)
            means = sites * (size - SHORTFALL * math.sqrt(size)) / rows.size
            self._quantiles = np.concatenate([_poisson_quantiles(mean) for mean in means.tolist()])
            self._first_quantile = kind * QUANTILES

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return `count` tables, one to a row."""
        shape, row_starts = (count, self._width), np.arange(count) * self._width
        if self._quantiles is None:
            picks = rng.choice(self._rows, (count, self._size)) + row_starts[:, np.newaxis]
            return np.bincount(picks.ravel(), minlength=count * self._width).reshape(shape)
        places = rng.integers(QUANTILES, size=shape, dtype=np.uint16) + self._first_quantile
        tables = self._quantiles[places]
        picks = np.repeat(row_starts, np.maximum(self._size - tables.sum(axis=1), 0))
        picks += rng.choice(self._rows, picks.size)
        tables += np.bincount(picks, minlength=tables.size).reshape(shape)
        return tables


def _poisson_quantiles(mean: float) -> np.ndarray:
    if not mean:
        return np.zeros(QUANTILES, np.int64)
    reach = 6 * math.sqrt(mean) + 6
    counts = np.arange(max(0, int(mean - reach)), int(mean + reach), dtype=np.int64)
    # Each count is as likely as the one before it, times the mean over itself.
    below = np.cumsum(np.cumprod(np.append(1, mean / counts[1:])))
    return counts[np.searchsorted(below, (np.arange(QUANTILES) + 0.5) / QUANTILES * below[-1])]
