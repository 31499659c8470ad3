"""The continuous Boyce index (Hirzel et al. 2006): do presences thicken with suitability?"""

from __future__ import annotations

import numpy as np

from ..sampling.landscape import Landscape

WINDOWS = 101
WIDTH = 0.1


def boyce_index(presence_scores: np.ndarray, landscape: Landscape) -> float | None:
    """Spearman's correlation of suitability with the ratio of presences to area, in moving windows.

    The windows are closed, so the top one holds the map's maximum. None if the ratio never varies.
    """
    minimum, maximum = landscape.scale
    width = WIDTH * (maximum - minimum)
    low = np.linspace(minimum, maximum - width, WINDOWS)
    high = np.linspace(minimum + width, maximum, WINDOWS)

    def rows_within(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        edges = low.astype(values.dtype), high.astype(values.dtype)
        return np.searchsorted(values, edges[0]), np.searchsorted(values, edges[1], side="right")

    first, last = rows_within(np.sort(presence_scores))
    start, end = rows_within(landscape.values)
    area = landscape.weight_below[end] - landscape.weight_below[start]
    ratio = (last - first)[area > 0] / area[area > 0]
    # As in ecospat, a run of windows with one ratio counts once.
    ratio = ratio[np.diff(ratio, append=np.inf) != 0]
    _, index, ties = np.unique(ratio, return_inverse=True, return_counts=True)
    if ties.size < 2:
        return None
    ranks = (np.cumsum(ties) - ties / 2)[index]
    return float(np.corrcoef(ranks, np.arange(ratio.size))[0, 1])
