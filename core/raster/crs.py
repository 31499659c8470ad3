"""Moving coordinates between coordinate reference systems."""

from __future__ import annotations

from typing import Callable

import numpy as np

from . import driver
from .driver import DriverError

LONLAT = "EPSG:4326"
# Some transforms take their points as Python lists, at hundreds of bytes each.
BATCH = 100_000

Transform = Callable[[str, str, np.ndarray, np.ndarray], "tuple[np.ndarray, np.ndarray]"]
"""Takes source CRS, target CRS, x and y. May raise `DriverError` if any one point fails."""


def reproject(
    source_crs: str,
    target_crs: str,
    x: np.ndarray,
    y: np.ndarray,
    transform: Transform | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates in `target_crs`: NaN stays NaN, and a point with no place there is infinite.

    Raises `DriverError` if either CRS is not understood.
    """
    if driver.current().same_crs(source_crs, target_crs):
        return x, y
    transform = transform or driver.current().transform
    known = np.isfinite(x) & np.isfinite(y)
    new_x, new_y = np.full((2, x.size), np.nan)
    rows = np.flatnonzero(known)
    batches = [rows[at : at + BATCH] for at in range(0, rows.size, BATCH)]
    while batches:
        batch = batches.pop()
        try:
            new_x[batch], new_y[batch] = transform(source_crs, target_crs, x[batch], y[batch])
        except DriverError:
            # One bad point fails its whole batch, so halve until it stands alone.
            if batch.size > 1:
                batches += np.array_split(batch, 2)
    failed = known & ~(np.isfinite(new_x) & np.isfinite(new_y))
    new_x[failed] = new_y[failed] = np.inf
    return new_x, new_y
