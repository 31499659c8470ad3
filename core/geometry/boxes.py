"""Bounding boxes as arrays, which are compared many at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Boxes(NamedTuple):
    """The sides of any number of boxes."""

    west: np.ndarray
    south: np.ndarray
    east: np.ndarray
    north: np.ndarray

    @property
    def areas(self) -> np.ndarray:
        """The area of each."""
        return (self.east - self.west) * (self.north - self.south)

    def take(self, rows: np.ndarray) -> Boxes:
        """Return some of the boxes."""
        return Boxes(*(side[rows] for side in self))

    def around(self) -> Boxes:
        """Return the one box that holds them all."""
        return Boxes(
            *(side.min(keepdims=True) for side in self[:2]),
            *(side.max(keepdims=True) for side in self[2:]),
        )

    def meeting(self, others: Boxes) -> np.ndarray:
        """Mark which of these boxes (rows) meet which of the others (columns)."""
        west, south, east, north = (side[:, np.newaxis] for side in self)
        across = (west <= others.east) & (east >= others.west)
        return across & (south <= others.north) & (north >= others.south)

    def halves(self) -> list[np.ndarray]:
        """Part the boxes into two halves, across the way in which they spread furthest."""
        middles = np.array([self.west + self.east, self.south + self.north])
        along = middles[np.ptp(middles, axis=1).argmax()]
        return np.array_split(np.argsort(along, kind="stable"), 2)
