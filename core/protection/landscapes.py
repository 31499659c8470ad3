"""Stand-ins for a `LandscapeSampler`, where the landscape is known already or is not wanted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import runs
from ..raster.grid import Grid, Window
from ..sampling.landscape import Landscape
from ..sampling.spans import CellCover
from ..scale import NO_VALUES, Scale


class ScaleOnly:
    """A job whose landscape holds the map's scale, and none of its cells."""

    def __init__(self, dtype: np.dtype) -> None:
        self._dtype, self._scale = dtype, NO_VALUES

    def visit(self, window: Window, values: Sequence[Any]) -> Scale:
        """Find the extremes of the map's band."""
        return Scale.of(values[0].ravel())

    def collect(self, window: Window, result: Scale) -> None:
        """Join them with those so far."""
        self._scale = self._scale.joined(result)

    def landscape(self) -> Landscape:
        """Return the landscape, once the pass is over."""
        return Landscape(
            values=np.empty(0, self._dtype),
            cells=np.empty(0, np.intp),
            extras={},
            weight_below=np.zeros(1),
            stands_for=np.empty(0),
            has_areas=True,
            is_exact=False,
            scale=self._scale,
        )


class KnownLandscape:
    """A job that only picks out the `extras` in the cells of a landscape."""

    def __init__(self, landscape: Landscape, grid: Grid, extras: Sequence[str]) -> None:
        self._landscape, self._width, self._names = landscape, grid.width, extras
        self._in_order = np.argsort(landscape.cells)
        self._cells = landscape.cells[self._in_order]
        self._extras = np.zeros((len(extras), self._cells.size), landscape.values.dtype)

    def visit(
        self, window: Window, values: Sequence[np.ndarray | CellCover]
    ) -> tuple[np.ndarray, ...]:
        """Pick a window's cells from the bands that follow the map's."""
        starts = np.arange(window.row, window.row + window.height, dtype=np.int64) * self._width
        starts += window.col
        first, end = np.searchsorted(self._cells, [starts, starts + window.width])
        row, places = runs(first, end - first)
        cells = self._cells[places] - starts[row] + row * window.width
        return self._in_order[places], *(band.take(cells) for band in values[1:])

    def collect(self, window: Window, result: tuple[np.ndarray, ...]) -> None:
        """Keep what was picked."""
        self._extras[:, result[0]] = result[1:]

    def landscape(self) -> Landscape:
        """Return the landscape with the extras, once the pass is over."""
        extras = dict(zip(self._names, self._extras))
        return replace(self._landscape, extras={**self._landscape.extras, **extras})
