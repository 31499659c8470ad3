"""A raster band as the user sees it: NoData as NaN, scale and offset applied, on a chosen grid."""

from __future__ import annotations

import os
import queue
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Union

import numpy as np

from .. import limits
from ..feedback import EvaluatorError, Notice
from . import driver
from .blocks import window_shape
from .driver import SEQUENTIAL_FORMATS, BandHeader, Dataset, DriverError, Header, Warp
from .grid import Grid, Window

# Values this large are fills, however a header rounded them: -3.4e38, -3.402823e38, infinity.
SMALLEST_FILL = 1e38
# No model predicts these, so they are NoData even where the file does not say so.
USUAL_FILLS = (-9999, -32768, -99999, -(2**31))
# The warper needs a CRS. With the same one on both sides it only resamples, so any will do.
STAND_IN_CRS = "EPSG:3857"
# GDAL's cache would otherwise grow with the map, to a twentieth of the machine's memory.
VALUES_BEFORE_FORGETTING = 1 << 19


@dataclass(frozen=True)
class Raster:
    """One band of a file, with what the user has overridden."""

    path: str | os.PathLike[str]
    band: int = 1
    crs: str | None = None
    """Replaces the file's CRS."""
    extra_nodata: tuple[tuple[float, float], ...] = ()
    """Closed ranges of values to treat as NoData."""
    use_file_nodata: bool = True
    name: str = field(default="", compare=False)
    """For messages and metadata; the file's name by default."""

    @property
    def label(self) -> str:
        return self.name or Path(self.path).name


RasterLike = Union[Raster, str, "os.PathLike[str]"]


def as_raster(raster: RasterLike) -> Raster:
    return raster if isinstance(raster, Raster) else Raster(raster)


def all_bands(path: str | os.PathLike[str]) -> list[Raster]:
    """Every band of a file."""
    count = len(read_header(Raster(path)).bands)
    return [Raster(path, band) for band in range(1, count + 1)]


def read_header(raster: Raster) -> Header:
    with _read_errors(raster):
        dataset = driver.current().open_dataset(os.fspath(raster.path))
        try:
            header = dataset.header()
        finally:
            dataset.close()
    grid, name = header.grid, f"“{raster.label}”"
    limits.CELLS.check(grid.width * grid.height, name)
    limits.SIDE.check(max(grid.width, grid.height), name)
    limits.BLOCK_CELLS.check(header.block_shape[0] * header.block_shape[1], name)
    limits.DRAWS.check(len(header.bands), name)
    return replace(header, grid=replace(header.grid, crs=raster.crs or header.grid.crs))


class Reader:
    """Reads windows of some bands of one file, from any number of threads."""

    def __init__(
        self, rasters: Sequence[Raster], onto: Grid | None = None, keep_open: bool = True
    ) -> None:
        self.rasters = rasters
        self.header = read_header(rasters[0])
        for raster in rasters:
            if not 1 <= raster.band <= len(self.header.bands):
                raise EvaluatorError(f"“{raster.label}” has no band {raster.band}.")
        self._bands = [self.header.bands[raster.band - 1] for raster in rasters]
        self.dtype = np.result_type(*map(_precision, self._bands))
        self.grid = onto or self.header.grid
        self.window_shape = window_shape(self.grid, self.header.block_shape, len(self.header.bands))
        self._warp = self._warp_onto(onto) if onto else None
        self._keep_open = keep_open
        self._fills: set[float] = set()
        self._sequential = self.header.format in SEQUENTIAL_FORMATS
        # Each slot is a dataset, once opened, and the number of values it has cached.
        self._idle: queue.LifoQueue[tuple[Dataset | None, int]] = queue.LifoQueue()
        self._idle.put((None, 0))

    @property
    def is_resampled(self) -> bool:
        return self._warp is not None

    def read(self, window: Window) -> np.ndarray:
        """Values shaped (band, row, column), NaN where there is no data."""
        with _read_errors(self.rasters[0]), self._dataset(window) as dataset:
            stored = dataset.read([raster.band for raster in self.rasters], window)
            values = stored.astype(self.dtype, copy=False)
            for raster, band, band_stored, band_values in zip(
                self.rasters, self._bands, stored, values
            ):
                if band.has_mask and not self._warp:
                    band_values[dataset.read_mask(raster.band, window) == 0] = np.nan
                self._fills.update(_decode(raster, band, band_stored, band_values))
        return values

    def notices(self) -> list[Notice]:
        """On what has been read so far."""
        fills = " and ".join(f"{each:.0f}" for each in sorted(self._fills))
        text = f"In “{self.rasters[0].label}”, cells of {fills} were taken as NoData."
        return [Notice("undeclared-fill", text)] if fills else []

    def close(self) -> None:
        while not self._idle.empty():
            dataset, _ = self._idle.get()
            if dataset:
                dataset.close()

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def _dataset(self, window: Window) -> Iterator[Dataset]:
        """An idle dataset, or one more; for a sequential format, threads wait for the only one."""
        try:
            dataset, cached = self._idle.get(block=self._sequential)
        except queue.Empty:
            dataset, cached = None, 0
        try:
            if dataset is None:
                dataset = driver.current().open_dataset(os.fspath(self.rasters[0].path), self._warp)
            yield dataset
            cached += window.height * window.width * len(self.header.bands)
            if not self._keep_open:
                dataset.close()
                dataset = None
            elif cached >= VALUES_BEFORE_FORGETTING:
                dataset.forget_blocks()
                cached = 0
        finally:
            self._idle.put((dataset, cached))

    def _warp_onto(self, grid: Grid) -> Warp | None:
        """How to resample onto `grid`, if need be. A grid with no CRS is in the other one's."""
        own = self.header.grid
        with _read_errors(self.rasters[0]):
            same_crs = not (own.crs and grid.crs) or driver.current().same_crs(own.crs, grid.crs)
        if same_crs and own.has_cells_of(grid):
            return None
        source_crs = own.crs or grid.crs or STAND_IN_CRS
        target = replace(grid, crs=grid.crs or source_crs)
        with _read_errors(self.rasters[0]):
            source_crs = _wrapping(replace(own, crs=source_crs), target) or source_crs
        nodata = self._bands[0].nodata if self.rasters[0].use_file_nodata else None
        return Warp(source_crs, nodata, target, self.dtype)


def _wrapping(source: Grid, target: Grid) -> str | None:
    """If longitudes run past 180 on either side, a CRS that brings them round to the source's."""
    is_geographic = driver.current().is_geographic
    beyond = [each for each in (source, target) if np.abs(each.corners()[0]).max() > 181]
    if not any(is_geographic(str(each.crs)) for each in beyond):
        return None
    wrapped = f"+proj=longlat +datum=WGS84 +lon_wrap={source.corners()[0].mean()}"
    return wrapped if is_geographic(str(source.crs)) else None


def _precision(band: BandHeader) -> np.dtype:
    """The float type that holds a band's values as QGIS shows them."""
    is_scaled = (band.scale, band.offset) != (1, 0)
    if is_scaled and band.dtype.itemsize <= 4:
        return np.dtype(np.float32)
    return np.result_type(band.dtype, np.float32)


def _decode(
    raster: Raster, band: BandHeader, stored: np.ndarray, values: np.ndarray
) -> list[float]:
    """Turn `values`, a float copy of `stored` or that very array, into what the user sees.

    Returns the fills that it found and nobody had declared.
    """
    fills = []
    with np.errstate(over="ignore", invalid="ignore"):
        if raster.use_file_nodata and band.nodata is not None and not np.isnan(band.nodata):
            _blank(values, stored == np.result_type(band.dtype, np.float32).type(band.nodata))
        lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if max(-lowest, highest) >= SMALLEST_FILL:
            _blank(values, np.abs(values) >= SMALLEST_FILL)
        for fill in (each for each in USUAL_FILLS if lowest <= each):
            is_fill = values == fill
            _blank(values, is_fill)
            if is_fill.any() and not any(a <= fill <= b for a, b in raster.extra_nodata):
                fills.append(float(fill))
        if (band.scale, band.offset) != (1, 0):
            scaled = stored.astype(np.float64) * band.scale + band.offset
            np.copyto(values, scaled, casting="same_kind", where=~np.isnan(values))
        # As in QGIS, the user's NoData values are matched after scaling.
        for low, high in np.array(raster.extra_nodata, values.dtype):
            _blank(values, (values >= low) & (values <= high))
    return fills


def _blank(values: np.ndarray, missing: np.ndarray) -> None:
    np.copyto(values, np.nan, where=missing)


@contextmanager
def _read_errors(raster: Raster) -> Iterator[None]:
    try:
        yield
    except DriverError as error:
        reason = str(error).strip().splitlines()[0].rstrip(".")
        raise EvaluatorError(f"The raster “{raster.label}” cannot be read ({reason}).") from error
