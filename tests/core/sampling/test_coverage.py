"""Polygon scores against exactextract, and by hand."""

import numpy as np
import pytest
import shapely
from exactextract import exact_extract
from exactextract.raster import NumPyRasterSource
from pytest import approx

from sdm_evaluator.core import EvaluatorError, Polygons, score_polygons
from support.files import STRIPED, TILED, write_raster

pytestmark = pytest.mark.usefixtures("small_windows")
WIDTH, HEIGHT = 70, 50


def star(random, x, y, radius):
    angle = np.sort(random.uniform(0, 2 * np.pi, random.integers(3, 30)))
    reach = radius * random.uniform(0.3, 1, angle.size)
    outline = np.column_stack([x + reach * np.cos(angle), y + reach * np.sin(angle)])
    return shapely.Polygon(outline).buffer(0)


def random_shape(random):
    """From a thousandth of a cell to larger than the map, with holes and several parts."""
    x, y = random.uniform(-5, WIDTH + 5), random.uniform(-5, HEIGHT + 5)
    radius = 10 ** random.uniform(-3, 2)
    shape = star(random, x, y, radius)
    if random.random() < 0.5:
        shape -= star(random, x, y, radius / 4)
    if random.random() < 0.4:
        shape |= star(random, x + radius * 2, y + random.normal(0, 3), radius)
    if random.random() < 0.25 and radius > 2:
        shape = shapely.set_precision(shape, 1)  # Edges along the grid lines.
    return shape.reverse() if random.random() < 0.5 else shape


def scores_of(path, *shapes):
    return score_polygons(path, Polygons.from_wkb(shape.wkb for shape in shapes))


@pytest.mark.parametrize("layout", [STRIPED, TILED])
@pytest.mark.parametrize("seed", range(8))
def test_random_shapes_score_as_in_exactextract(tmp_path, monkeypatch, seed, layout):
    edges = (1, 2, 5, 128)[seed % 4]
    monkeypatch.setattr("sdm_evaluator.core.sampling.coverage.EDGES_PER_STRETCH", edges)
    random = np.random.default_rng(seed)
    values = random.random((HEIGHT, WIDTH))
    values[random.random(values.shape) < 0.15] = np.nan
    shapes = [shape for _ in range(150) if not (shape := random_shape(random)).is_empty]
    assert any(shape.geom_type == "MultiPolygon" for shape in shapes)
    assert any(shape.geom_type == "Polygon" and shape.interiors for shape in shapes)
    ours = scores_of(
        write_raster(tmp_path / "map.tif", values, options=layout, dtype="f8"), *shapes
    )

    features = [{"type": "Feature", "geometry": shape.__geo_interface__} for shape in shapes]
    rows = exact_extract(
        NumPyRasterSource(values, 0, 0, WIDTH, HEIGHT), features, ["mean", "max", "count"]
    )
    mean, maximum, cells = (
        np.array([row["properties"].get(name) for row in rows], float)
        for name in ("mean", "max", "count")
    )
    np.testing.assert_allclose(ours.mean, mean, rtol=1e-6)
    np.testing.assert_array_equal(ours.maximum, maximum)
    np.testing.assert_allclose(ours.share_with_data * shapely.area(shapes), cells, rtol=1e-5)


def test_cells_count_by_the_fraction_covered(tmp_path):
    path = write_raster(tmp_path / "map.tif", [[1, 4, 100]])
    scores = scores_of(path, shapely.box(0.5, 0, 2, 1))
    assert (scores.mean[0], scores.maximum[0]) == (3, 4)


def test_a_polygon_within_one_cell_has_exactly_its_value(tmp_path):
    path = write_raster(tmp_path / "map.tif", [[0.7, 0.1]], dtype="f8")
    shapes = [shapely.Point(0.5, 0.5).buffer(radius) for radius in np.geomspace(1e-6, 0.4, 30)]
    assert set(scores_of(path, *shapes).mean) == {0.7}


def test_an_edge_on_a_decimal_grid_line_does_not_touch_the_next_cell(tmp_path):
    path = write_raster(tmp_path / "map.tif", [[9, 9, 9, 1, 9]], (0, 0.1, 0, 0.1, 0, -0.1))
    assert scores_of(path, shapely.box(0.3, 0, 0.4, 0.1)).maximum[0] == 1


def test_a_south_up_map_scores_the_same(tmp_path):
    path = write_raster(tmp_path / "map.tif", [[1], [4]], (0, 1, 0, 0, 0, 1))
    assert scores_of(path, shapely.box(0, 0.5, 1, 2)).mean[0] == 3


@pytest.mark.parametrize("options", [{"byte_order": 0}, {"flavor": "iso"}, {"flavor": "extended"}])
def test_any_flavour_of_wkb_is_read(tmp_path, options):
    shape = shapely.force_3d(
        shapely.MultiPolygon([shapely.box(0, 0, 1, 1), shapely.box(2, 0, 3, 1)])
    )
    polygons = Polygons.from_wkb([None, shapely.to_wkb(shape, **options)])
    scores = score_polygons(write_raster(tmp_path / "map.tif", [[1, 50, 4]]), polygons)
    assert scores.mean == approx([np.nan, 2.5], nan_ok=True)


def test_a_line_is_refused():
    with pytest.raises(EvaluatorError, match="Only polygons"):
        Polygons.from_wkb([shapely.LineString([(0, 0), (1, 1)]).wkb])
