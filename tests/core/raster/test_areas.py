"""Areas against geodesic ones from pyproj."""

import numpy as np
import pyproj
import pytest
import shapely
from pytest import approx

from sdm_evaluator.core.raster.cell_areas import cell_areas
from sdm_evaluator.core.raster.grid import Grid, Window

pytestmark = pytest.mark.usefixtures("each_driver")
EARTH_KM2 = 510_065_622


def geodesic_km2(grid, window):
    top, left, height, width = window
    outline = shapely.box(left, top, left + width, top + height).segmentize(
        max(height, width) / 500
    )
    x, y = grid.to_map(*np.array(outline.exterior.coords).T)
    lon, lat = pyproj.Transformer.from_crs(grid.crs, 4326, always_xy=True).transform(x, y)
    return abs(pyproj.Geod(ellps="WGS84").polygon_area_perimeter(lon, lat)[0]) / 1e6


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", (-20, 0.1, 0, 80, 0, -0.1)),
        ("EPSG:4326", (160, 0.1, 0, -60, 0, 0.1)),
        ("EPSG:4326", (10, 0.05, 0.02, 50, 0.02, -0.05)),
        ("EPSG:3857", (0, 2e4, 0, 1.5e7, 0, -2e4)),
        ("EPSG:3035", (3e6, 3000, 0, 4e6, 0, -3000)),
        ("EPSG:32630", (2e5, 1000, 0, 5e6, 0, -1000)),
        ("EPSG:2227", (6e6, 1000, 0, 2.2e6, 0, -1000)),
        ("EPSG:3413", (-3e6, 1e4, 0, 2e6, 0, -1e4)),
    ],
)
def test_areas_are_true_in_any_crs(crs, transform):
    grid = Grid(600, 500, transform, crs)
    areas = cell_areas(grid)
    for window in (Window(0, 0, 500, 600), Window(37, 411, 20, 9)):
        everything = np.ones((window.height, window.width), bool)
        assert areas.total(window, everything) == approx(geodesic_km2(grid, window), rel=2e-4)
    one_cell = areas.at(np.array([123]), np.array([45]))[0]
    assert one_cell == approx(geodesic_km2(grid, Window(123, 45, 1, 1)), rel=2e-4)
    row, col = np.indices((20, 9)).reshape(2, -1)
    in_window = np.broadcast_to(areas.of(Window(37, 411, 20, 9)), (20, 9)).ravel()
    assert in_window == approx(areas.at(row + 37, col + 411), rel=1e-12)


def test_a_world_map_has_the_earths_area():
    areas = cell_areas(Grid(360, 180, (-180, 1, 0, 90, 0, -1), "EPSG:4326"))
    assert areas.total(Window(0, 0, 180, 360), np.ones((180, 360), bool)) == approx(
        EARTH_KM2, rel=1e-4
    )


def test_a_world_projections_corners_do_not_spoil_it():
    areas = cell_areas(Grid(362, 182, (-1.81e7, 1e5, 0, 9.1e6, 0, -1e5), "ESRI:54009"))
    row, col = np.indices((182, 362))
    assert areas.at(row.ravel(), col.ravel()) == approx(10_000, rel=0.01)


@pytest.mark.parametrize("crs", [None, 'LOCAL_CS["plot",UNIT["metre",1]]'])
def test_a_grid_that_is_not_on_the_earth_has_no_areas(crs):
    assert cell_areas(Grid(5, 5, (0, 1, 0, 5, 0, -1), crs)) is None
