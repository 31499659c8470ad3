"""Each way of saving one map gives what the plain GeoTIFF gives."""

import numpy as np
import pytest
from osgeo import gdal
from pytest import approx
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRasterRange,
)

from support.files import read_raster, write_raster
from support.layers import Feedback, load, memory_layer, run

pytestmark = pytest.mark.usefixtures("project", "each_driver")
NAN = np.nan
VALUES = np.array([[0.125, 0.75, NAN], [0.5, 0.25, 0.875]])
NORTH_UP = (-11, 1, 0, 42, 0, -1)
# One site in each cell, in reading order.
SITES = [
    (-10.5, 41.5, 0),
    (-9.5, 41.5, 1),
    (-8.5, 41.5, 1),
    (-10.5, 40.5, 0),
    (-9.5, 40.5, 1),
    (-8.5, 40.5, 1),
]
BINARY = [[0, 1, 255], [0, 0, 1]]
KM2 = 9270.3 + 9409.1  # One degree square, centred at 41.5° and at 40.5°.


def filled(values, fill):
    return np.where(np.isnan(values), fill, values)


def evaluated(raster, tmp_path, feedback=None, **more):
    sites = memory_layer("Point", [(f"POINT({x} {y})", label) for x, y, label in SITES])
    inputs = {
        "SUITABILITY": raster,
        "VALIDATION": sites,
        "PRESENCE_FIELD": "present",
        "RESAMPLES": 0,
    }
    return run("evaluate", feedback, **inputs, BINARY=tmp_path / "binary.tif", **more)


def assert_as_clean(results, t_star=0.75, binary=BINARY):
    assert [results[name] for name in ("TP", "FP", "FN", "TN", "N_EXCLUDED")] == [2, 0, 1, 2, 1]
    assert (results["AUC"], results["T_STAR"]) == approx((5 / 6, t_star))
    assert results["SUITABLE_KM2"] == approx(KM2, rel=1e-3)
    assert read_raster(results["BINARY"]).tolist() == binary


@pytest.mark.parametrize(
    ("name", "driver"),
    [
        ("m.asc", "AAIGrid"),
        ("m.img", "HFA"),
        ("m.grd", "RRASTER"),
        ("m.nc", "netCDF"),
        ("m.vrt", "VRT"),
        ("Ærø 地图 (1).tif", "GTiff"),
    ],
)
def test_formats(tmp_path, name, driver):
    crs = None if driver == "AAIGrid" else "EPSG:4326"
    source = write_raster(tmp_path / "source.tif", filled(VALUES, -9999), NORTH_UP, crs, -9999)
    gdal.Translate(str(tmp_path / name), str(source), format=driver)
    assert_as_clean(evaluated(tmp_path / name, tmp_path))


def test_one_variable_of_a_netcdf(tmp_path):
    source = write_raster(tmp_path / "source.tif", [1 - VALUES, VALUES], NORTH_UP)
    gdal.Translate(str(tmp_path / "m.nc"), str(source), format="netCDF")
    layer = QgsRasterLayer(f'NETCDF:"{tmp_path / "m.nc"}":Band2', "m")
    assert_as_clean(evaluated(layer, tmp_path))
    with pytest.raises(QgsProcessingException, match="“m” holds several maps"):
        evaluated(QgsRasterLayer(str(tmp_path / "m.nc"), "m"), tmp_path)


@pytest.mark.parametrize(
    ("values", "how", "t_star"),
    [
        (filled(VALUES * 1000, -1), {"dtype": "i2", "nodata": -1}, 750),
        (VALUES * 1e-7, {}, 0.75e-7),
        (VALUES * 8 - 9, {}, -3),
        (
            filled(VALUES * 8 + 2, 255),
            {"dtype": "u1", "nodata": 255, "scale": 0.125, "offset": -0.25},
            0.75,
        ),
        (VALUES, {"nodata": NAN}, 0.75),
        (filled(VALUES, -3.4e38), {"nodata": -3.4e38}, 0.75),
        (filled(VALUES, -3.4028234e38), {"nodata": -3.4e38}, 0.75),
        (filled(VALUES, 0.99), {"mask": ~np.isnan(VALUES)}, 0.75),
        (filled(VALUES, -9999), {"nodata": -3.4e38}, 0.75),
        (filled(VALUES * 8, -32768), {"dtype": "i2", "scale": 0.125}, 0.75),
    ],
    ids=[
        "0-1000",
        "raw",
        "logits",
        "scaled",
        "NaN",
        "-3.4e38",
        "rounded fill",
        "mask",
        "other fill",
        "scaled fill",
    ],
)
def test_values_and_nodata(tmp_path, values, how, t_star):
    assert_as_clean(
        evaluated(write_raster(tmp_path / "m.tif", values, NORTH_UP, **how), tmp_path), t_star
    )


def test_a_fill_that_was_never_declared_is_nodata_and_is_said(tmp_path):
    feedback = Feedback()
    assert_as_clean(
        evaluated(
            write_raster(tmp_path / "m.tif", filled(VALUES, -9999), NORTH_UP), tmp_path, feedback
        )
    )
    assert "In “m”, cells of -9999 were taken as NoData." in feedback.lines


def test_nodata_and_a_crs_set_on_the_layer(tmp_path):
    layer = load(write_raster(tmp_path / "m.tif", filled(VALUES, 7), NORTH_UP, "EPSG:3857"))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(7, 7)])
    assert_as_clean(evaluated(layer, tmp_path))


@pytest.mark.parametrize(
    ("turn", "grid"),
    [
        (np.flipud, (-11, 1, 0, 40, 0, 1)),
        (np.transpose, (-11, 0, 1, 42, -1, 0)),
        (np.array, (349, 1, 0, 42, 0, -1)),
    ],
    ids=["south up", "rotated", "0 to 360"],
)
def test_grids_and_an_uncertainty_layer_on_another(tmp_path, turn, grid):
    length = np.array([[0.5, NAN, 0.5], [0.25, 0.125, 0.5]])
    finer = write_raster(
        tmp_path / "u.tif", np.kron(length, np.ones((2, 2))), (-11, 0.5, 0, 42, 0, -0.5)
    )
    results = evaluated(
        write_raster(tmp_path / "m.tif", turn(VALUES), grid),
        tmp_path,
        UNCERTAINTY_KIND=3,
        UNCERTAINTY_RASTERS=[finer],
        UNCERTAINTY=tmp_path / "out.tif",
    )
    assert_as_clean(results, binary=turn(BINARY).tolist())
    np.testing.assert_array_equal(read_raster(results["UNCERTAINTY"]), turn(length + 0 * VALUES))


@pytest.mark.parametrize(("map_west", "other_west"), [(0, -180), (-180, 0)])
def test_world_maps_that_start_at_different_longitudes_are_aligned(tmp_path, map_west, other_west):
    length = np.arange(72).reshape(2, 36) / 128
    grids = [(west, 10, 0, 42, 0, -1) for west in (map_west, other_west)]
    results = evaluated(
        write_raster(tmp_path / "m.tif", length, grids[0]),
        tmp_path,
        UNCERTAINTY_KIND=3,
        UNCERTAINTY_RASTERS=[write_raster(tmp_path / "u.tif", length, grids[1])],
        UNCERTAINTY=tmp_path / "out.tif",
    )
    assert read_raster(results["UNCERTAINTY"]).tolist() == np.roll(length, 18, 1).tolist()


@pytest.mark.parametrize(
    ("values", "max_tss", "notice"),
    [([0, 1] * 6, 1, "if the map is binary"), ([0.5] * 12, 0, "is the map constant?")],
)
def test_a_binary_or_constant_map_is_scored_and_questioned(tmp_path, values, max_tss, notice):
    sites, feedback = (
        memory_layer("Point", [(f"POINT({n}.5 0.5)", n % 2) for n in range(12)]),
        Feedback(),
    )
    path = write_raster(tmp_path / "m.tif", [values])
    assert (
        run("evaluate", feedback, SUITABILITY=path, VALIDATION=sites, PRESENCE_FIELD="present")[
            "MAX_TSS"
        ]
        == max_tss
    )
    assert any(notice in line for line in feedback.lines)


def test_a_layer_that_is_no_file_is_refused(tmp_path):
    path = write_raster(tmp_path / "m.tif", VALUES, NORTH_UP)
    grid = "crs=EPSG:4326&extent=-11,40,-8,42&width=3&height=2"
    address = f"?{grid}&formula=%22m@1%22&m:uri={path}&m:provider=gdal"
    layer = QgsRasterLayer(address, "calculated", "virtualraster")
    assert layer.isValid()
    with pytest.raises(QgsProcessingException, match=r"“calculated” is not a file.*export it"):
        evaluated(layer, tmp_path)
