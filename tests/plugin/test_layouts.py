"""Print layouts, through Processing."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDistanceArea,
    QgsLayoutExporter,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsPointXY,
    QgsProcessingException,
)

from sdm_evaluator.core.example.files import write_example
from support.files import read_raster, reference, write_raster
from support.layers import box, load, memory_layer, run

pytest.importorskip("matplotlib")
AWKWARD = "<b>x</b> [% 1+1 %] $a_b$ =1+1 ../x $CURRENT_DATE"
AREAS, COMPARISON = 1, 2


@pytest.fixture
def make(project, tmp_path):
    project.setPresetHomePath(str(tmp_path))

    def make(**parameters):
        results = run("layout", **{"RESAMPLES": 200, **parameters})
        return project.layoutManager().layoutByName(results["LAYOUT"])

    return make


@pytest.fixture
def example(tmp_path):
    files = write_example(tmp_path / "example")
    inputs = {
        "SUITABILITY": files.models[4],
        "VALIDATION": files.sites,
        "PRESENCE_FIELD": "present",
    }
    return files, {**inputs, "UNCERTAINTY_KIND": 1, "UNCERTAINTY_RASTERS": [files.draws]}


def items_of(layout, kind=QgsLayoutItem):
    return [each for each in layout.items() if isinstance(each, kind) and each.id()]


def words_on(layout):
    return " ".join(each.currentText() for each in items_of(layout, QgsLayoutItemLabel))


def pixels_of(layout):
    image = QgsLayoutExporter(layout).renderPageToImage(0, dpi=50.8)
    data = image.constBits().asstring(image.sizeInBytes())
    return np.frombuffer(data, np.uint8).reshape(image.height(), image.width(), 4)[..., :3]


def assert_is_tidy(layout):
    """Nothing overlaps, leaves the page, is blank, or names a band."""
    pixels, page = pixels_of(layout), layout.pageCollection().page(0).rect()
    boxes = {each.id(): each.mapRectToScene(each.rect()) for each in items_of(layout)}
    for (first, a), (second, b) in combinations(boxes.items(), 2):
        assert not a.adjusted(0.2, 0.2, -0.2, -0.2).intersects(b), (first, second)
    for name, each in boxes.items():
        assert page.contains(each), name
        left, top, right, bottom = (
            int(2 * mm) for mm in each.adjusted(0.8, 0.3, -0.8, -0.3).getCoords()
        )
        assert np.ptp(pixels[top:bottom, left:right]) > 25, name
    for item in items_of(layout, QgsLayoutItemMap):
        model = layout.itemById(f"Legend of {item.id()}").model()
        entries = [
            each.data(0)
            for node in model.rootGroup().findLayers()
            for each in model.layerLegendNodes(node)
        ]
        assert entries
        assert "Band" not in str(entries)


@pytest.mark.parametrize(
    ("suitability", "sites", "more"),
    [
        ("tick/sp_model_joint.tif", "tick/sp_test.csv", {"SHOW_SITES": True}),
        ("sloth/glm.tif", "sloth/sites.csv", {"PRESENCE_FIELD": "present", "PAPER": 1}),
        ("beech/Fagus.sylvativa.Current.tif", "beech/presences.csv", {"RESAMPLES": 0}),
    ],
)
def test_real_maps_make_tidy_sheets(make, tmp_path, suitability, sites, more):
    assert_is_tidy(
        make(SUITABILITY=reference(suitability, tmp_path), VALIDATION=reference(sites), **more)
    )


@pytest.mark.parametrize(
    ("shape", "grid", "crs"),
    [
        ((5, 90), None, None),
        ((60, 4), None, "EPSG:4326"),
        ((18, 36), (-180, 10, 0, 90, 0, -10), "EPSG:4326"),
    ],
    ids=["wide, no CRS", "tall", "world"],
)
def test_any_shape_makes_a_tidy_sheet(make, tmp_path, shape, grid, crs):
    path = write_raster(tmp_path / "map.tif", np.random.default_rng(0).random(shape), grid, crs)
    (tmp_path / "t.csv").write_text("x,y\n1.5,1.5\n2.5,3.5\n")
    layout = make(SUITABILITY=path, VALIDATION=tmp_path / "t.csv")
    assert_is_tidy(layout)
    assert (layout.itemById("Scale bar") is not None) == (shape == (60, 4))


def test_the_three_sheets_and_the_atlas(make, example, project, tmp_path):
    files, inputs = example
    sheet = make(**inputs, OUTPUT=tmp_path / "a.svg")
    assert "≥ 0.5332814: Balanced (maximum TSS)" in words_on(sheet)
    assert "EPSG:4326" in words_on(sheet)
    assert len({each.extent().toString() for each in items_of(sheet, QgsLayoutItemMap)}) == 1
    assert not any("sites" in each.source() for each in project.mapLayers().values())
    parks = load(files.reserves)
    parks.setSubsetString("name LIKE '% 1_'")
    areas = make(**inputs, SHEET=AREAS, AREAS=parks, STATUS_FIELD="reported", SHOW_SITES=True)
    models = make(
        **inputs, SHEET=COMPARISON, MODELS=list(files.models[:4]), OUTPUT=tmp_path / "c.pdf"
    )
    assert len(items_of(models, QgsLayoutItemMap)) == 5
    for each in (sheet, areas, models):
        assert_is_tidy(each)
    assert (tmp_path / "c.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (tmp_path / "a.svg").read_text()
    with pytest.raises(QgsProcessingException, match="needs “Protected areas”"):
        make(**inputs, SHEET=AREAS)


@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:4326", (10, 0.1, 0, 61, 0, -0.1)),
        ("EPSG:3857", (1e6, 1e4, 0, 8.5e6, 0, -1e4)),
        ("EPSG:6933", (1e6, 1e4, 0, 6.4e6, 0, -1e4)),
        ("EPSG:2285", (1.2e6, 100, 0, 2e5, 0, -100)),
    ],
)
def test_the_scale_bar_is_true_both_ways(make, project, tmp_path, crs, grid):
    path = write_raster(tmp_path / "map.tif", np.arange(400).reshape(20, 20), grid, crs)
    site = memory_layer("Point", [(f"POINT({grid[0] + grid[1]} {grid[3] + grid[5]})", 1)], crs)
    layout = make(SUITABILITY=path, VALIDATION=site, RESAMPLES=0)
    bar, item, meter = layout.itemById("Scale bar"), layout.referenceMap(), QgsDistanceArea()
    meter.setSourceCrs(QgsCoordinateReferenceSystem(item.crs()), project.transformContext())
    meter.setEllipsoid("EPSG:7030")
    pixels_of(layout)
    units, middle = bar.unitsPerSegment(), item.extent().center()
    label = units / bar.mapUnitsPerScaleBarUnit()
    assert label == approx(float(f"{label:.2g}"))
    for dx, dy in ((units / 2, 0), (0, units / 2)):
        ends = (QgsPointXY(middle.x() + side * dx, middle.y() + side * dy) for side in (-1, 1))
        assert meter.measureLine(*ends) == approx(
            label * {"km": 1000, "m": 1}[bar.unitLabel()], rel=0.01
        )


def test_a_layout_survives_the_project_and_replaces_no_other(make, example, project, tmp_path):
    _, inputs = example
    first, second = make(**inputs), make(**inputs, FIXED_THRESHOLD=0.9)
    assert second.name() == f"{first.name()} (2)"
    name, before = first.name(), pixels_of(first)
    assert project.write(str(tmp_path / "p.qgz"))
    project.clear()
    assert project.read(str(tmp_path / "p.qgz"))
    reopened = project.layoutManager().layoutByName(name)
    assert np.mean(np.abs(pixels_of(reopened).astype(int) - before) > 60) < 0.002
    (binary,) = reopened.itemById("Map 3").layers()
    assert np.array_equal(
        read_raster(binary.source()), read_raster(inputs["SUITABILITY"]) >= np.float32(0.5332814)
    )


def test_users_text_stays_text(make, example, project, tmp_path):
    files, inputs = example
    inputs["SUITABILITY"] = load(files.models[4], AWKWARD)
    parks = memory_layer(
        "Polygon", [("POLYGON" + box(-63, -35, -62, -34), AWKWARD)], fields=["name:string"]
    )
    layout = make(**inputs, SHEET=AREAS, AREAS=parks, ATLAS=tmp_path / "atlas.pdf")
    assert layout.itemById("Title").currentText().endswith(AWKWARD)
    assert layout.multiFrames()[0].tableContents()[0][0].content().startswith("<b>x</b> [% 1+1")
    atlas = project.layoutManager().layoutByName(f"{layout.name()}: atlas")
    atlas.atlas().beginRender()
    assert atlas.atlas().first()
    assert atlas.itemById("Title").currentText() == AWKWARD
    assert "Verdict: not surveyed" in words_on(atlas)
    assert "Size km²: 10" in words_on(atlas)
    atlas.atlas().endRender()
    assert (tmp_path / "atlas.pdf").stat().st_size > 5000
    (folder,) = (tmp_path / "SDM Evaluator").iterdir()
    assert folder.name == "b_x_b_1_1_a_b_1_1_x_CURRENT_DATE_layout"
