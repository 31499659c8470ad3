"""Putting sites into the map's CRS, and saying why they miss the map when they do."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from .feedback import EvaluatorError
from .geometry import Points, Sites
from .raster import driver
from .raster.crs import Transform, reproject
from .raster.driver import DriverError
from .raster.grid import Grid

SitesT = TypeVar("SitesT", bound=Sites)

SITES_TO_TRY = 200


def place_on_map(sites: SitesT, map_crs: str | None, transform: Transform | None = None) -> SitesT:
    """Sites or a map with no CRS are taken to be in the other's."""
    if not (sites.crs and map_crs):
        return sites
    try:
        x, y = reproject(sites.crs, map_crs, sites.x, sites.y, transform)
    except DriverError as error:
        raise EvaluatorError(f"The CRS of the sites or the map is not valid ({error}).") from error
    return replace(sites, x=x, y=y, crs=map_crs)


def why_off_map(sites: Sites, grid: Grid) -> str | None:
    """The likely cause, as a clause, if some other reading puts most of the sites on the map."""
    x, y = sites.centres()
    located = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    tried = located[:: located.size // SITES_TO_TRY + 1]
    x, y = x[tried], y[tried]

    def mostly_on_map(x: np.ndarray, y: np.ndarray, crs: str | None) -> bool:
        points = place_on_map(Points(x, y, crs), grid.crs)
        return bool(np.count_nonzero(grid.locate(points.x, points.y)[0]) > x.size / 2)

    if mostly_on_map(y, x, sites.crs):
        return "x and y seem to be swapped"
    if mostly_on_map(x, y, None):
        return "their coordinates fit the map's CRS, so the CRS set on one of the two seems wrong"
    in_degrees = _could_be_degrees(x, y) and _could_be_degrees(*grid.corners())
    if in_degrees and any(mostly_on_map(lon, y, None) for lon in (x % 360, (x + 180) % 360 - 180)):
        return "one seems to use longitudes of 0 to 360 and the other -180 to 180"
    crs = sites.crs or grid.crs
    if crs and driver.current().is_geographic(crs) and not _could_be_degrees(x, y):
        return "their coordinates are too large for degrees, so they seem to be in another CRS"
    return None


def _could_be_degrees(x: np.ndarray, y: np.ndarray) -> bool:
    return bool(np.all(np.abs(x) <= 361) and np.all(np.abs(y) <= 91))
