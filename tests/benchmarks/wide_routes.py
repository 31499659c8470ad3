"""The jobs of wide.py, run as those of routes.py are."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import routes
import shapely
from osgeo import gdal, ogr
from workload import NORTH, SPAN, WEST, write_layer

from sdm_evaluator import core
from sdm_evaluator.core.sampling.points import score_points
from sdm_evaluator.plugin.io.study_area import world_map
from support import driving, layers

COASTLINE_VERTICES = 100_000
FOLDS = 5
# A map of 100 million cells then has 36 million.
SMALLER = ("-outsize", "60%", "60%")


def derived(source, name, *options):
    """A translated copy, kept for later runs. Made in this process, its memory would count."""
    path = source.with_name(name)
    if not path.exists():
        # Only a whole copy, with its sidecars, takes the name.
        with tempfile.TemporaryDirectory(dir=source.parent) as drafts:
            subprocess.run(
                ["gdal_translate", "-q", *options, source, Path(drafts, name)], check=True
            )
            for file in Path(drafts).iterdir():
                file.replace(source.with_name(file.name))
    return path


def continent(vertices=COASTLINE_VERTICES):
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    reach = SPAN * (0.4 + 0.06 * np.sin(7 * angle) + 0.004 * np.sin(2000 * angle))
    x, y = WEST + SPAN / 2 + reach * np.cos(angle), NORTH - SPAN / 2 + reach * np.sin(angle)
    return shapely.Polygon(np.column_stack([x, y]))


class Processing(routes.Processing):
    def run(self, name, **more):
        inputs = {"SUITABILITY": self.raster, "VALIDATION": self.sites, "PRESENCE_FIELD": "present"}
        layers.run(name, **{**inputs, "THRESHOLD": self.threshold, **more})

    def scratch(self, name):
        return self.folder / "scratch" / name

    def empty_folder(self, name):
        shutil.rmtree(self.scratch(name), ignore_errors=True)
        self.scratch(name).mkdir(parents=True)
        return self.scratch(name)

    @property
    def side(self):
        return gdal.Open(str(self.raster)).RasterXSize

    def presence_only(self):
        self.run("evaluate", PRESENCE_FIELD="")

    def on_reserves(self):
        self.run("evaluate", VALIDATION=self.reserves)

    def thinned(self):
        self.run("evaluate", THINNING=2)

    def before_few_sites(self):
        self.keep_sites(200)

    def few_sites(self):
        self.by_default()

    def before_in_study_area(self):
        self.before_continent()

    def in_study_area(self):
        self.by_default(STUDY_AREA=self.reserves)

    def before_single_strip(self):
        storage = "-co", "COMPRESS=LZW", "-co", f"BLOCKYSIZE={self.side}"
        self.raster = derived(self.raster, "single_strip.tif", *SMALLER, *storage)

    def single_strip(self):
        self.by_default()

    def before_ascii_grid(self):
        self.raster = derived(self.raster, "map.asc", *SMALLER, "-co", "SIGNIFICANT_DIGITS=6")

    def ascii_grid(self):
        self.by_default()

    def before_model_folder(self):
        """Every fold has the same map, and tests it on another fifth of the presences."""
        folder, (wkb, present) = self.empty_folder("model"), routes.read_layer(self.sites)
        points = core.Points.from_wkb(wkb[: self.side])[0].take(present[: self.side] == 1)
        scores = score_points(self.raster, points)
        records = np.column_stack([points.x, points.y, scores])[~np.isnan(scores)]
        os.link(self.raster, folder / "Genus_s_avg.tif")
        for fold in range(FOLDS):
            rows = ["X,Y,Test or train,Raw prediction,Cumulative prediction,Cloglog prediction"]
            for at, (x, y, score) in enumerate(records):
                rows.append(f"{x},{y},{'test' if at % FOLDS == fold else 'train'},0,0,{score}")
            (folder / f"Genus_s_{fold}_samplePredictions.csv").write_text("\n".join(rows))
            os.link(self.raster, folder / f"Genus_s_{fold}.tif")

    def model_folder(self):
        layers.run("evaluatemodel", FOLDER=self.scratch("model"))

    def coarse_draws(self):
        source = {"UNCERTAINTY_KIND": 1, "UNCERTAINTY_RASTERS": [self.draws_file]}
        self.by_default(**source, UNCERTAINTY=self.scratch("length.tif"))

    def change_in_reserves(self):
        inputs = {"SCENARIOS": [self.future], "AREAS": self.reserves}
        self.run("rangechange", **inputs, OUTPUT=self.scratch("change.tif"))

    def before_bsel(self):
        """The predictors have the draws' cells, and there are a hundredth of the sites."""
        self.keep_sites(self.side // 5)
        self.predictors = derived(
            self.draws_file, "predictors.tif", "-b", "1", "-b", "2", "-b", "3"
        )

    def bsel(self):
        inputs = {"PREDICTORS": [self.predictors], "RECORDS": self.sites}
        self.run("fitbsel", **inputs, OUTPUT=self.scratch("bsel.tif"))

    def use_areas(self, shapes):
        self.reserves = self.folder / "areas.gpkg"
        self.reserves.unlink(missing_ok=True)
        write_layer(self.reserves, ogr.wkbUnknown, [(each.wkt, 1) for each in shapes])

    def before_continent(self):
        self.use_areas([continent()])

    def continent(self):
        self.gap_to_file()

    def before_edge_of_park(self):
        park = continent(2 * COASTLINE_VERTICES)
        along = shapely.get_coordinates(park)[::100]
        self.use_areas([park, *shapely.buffer(shapely.points(along), 0.02)])

    def edge_of_park(self):
        self.gap_to_file()

    def before_coast(self):
        """Half of the reserves end at the real coast from the land, and half from the sea."""
        world, rng = ogr.Open(str(world_map())), np.random.default_rng(0)
        countries = world.GetLayerByName("countries")
        frame = shapely.box(WEST, NORTH - SPAN, WEST + SPAN, NORTH)
        countries.SetSpatialFilterRect(*frame.bounds)
        outlines = shapely.from_wkb([bytes(each.geometry().ExportToWkb()) for each in countries])
        land = shapely.union_all(shapely.make_valid(outlines)) & frame.buffer(1)
        places = rng.choice(shapely.get_coordinates(land.boundary & frame), 3000)
        discs = shapely.buffer(shapely.points(places), rng.lognormal(-3, 0.9, len(places)))
        shapes = [*shapely.intersection(discs[::2], land), *shapely.difference(discs[1::2], land)]
        self.use_areas(shapely.segmentize(shapes, 0.002))

    def coast(self):
        self.gap_to_file()

    def before_buffers(self):
        middle = WEST + SPAN / 2, NORTH - SPAN / 2
        records = shapely.points(np.random.default_rng(0).normal(middle, SPAN / 10, (5000, 2)))
        self.use_areas(shapely.buffer(records, 1, quad_segs=16))

    def buffers(self):
        self.in_study_area()

    def confidence(self):
        source = {"UNCERTAINTY_KIND": 1, "UNCERTAINTY_RASTERS": [self.draws_file]}
        self.run("confidence", SUITABILITY=self.draws_file, **source, OUTPUT=self.scratch("c.tif"))

    def gap_to_file(self):
        areas = {"AREAS": self.reserves, "STATUS_FIELD": "present"}
        self.run("protectedareas", **areas, OUTPUT=self.scratch("areas.gpkg"))

    def compare(self):
        self.run("compare", MODELS=[self.folder / "tiled.tif", self.folder / "striped.tif"])

    def survey(self):
        self.run("surveysites", GOAL=2, COUNT=100, OUTPUT=self.scratch("survey.gpkg"))

    def layout(self):
        self.run("layout", ADD_TO_PROJECT=False, OUTPUT=self.scratch("sheet.pdf"))

    def report(self):
        self.run("report", OUTPUT=self.scratch("report.html"))

    def before_many_species(self):
        """2, 20 and 200 of them at the usual sizes, with 500 records each."""
        count, rng = max(1, round(self.side**2 / 500_000)), np.random.default_rng(0)
        maps = self.empty_folder("maps")
        first = derived(self.raster, "species.tif", "-outsize", "1000", "1000")
        self.empty_folder("species")
        rows = ["species,lon,lat,present"]
        for number in range(count):
            os.link(first, maps / f"Genus_s{number}.tif")
            for u, v, present in rng.random((500, 3)):
                rows.append(f"Genus s{number},{WEST + SPAN * u},{NORTH - SPAN * v},{present < 0.3}")
        self.sites = self.scratch("records.csv")
        self.sites.write_text("\n".join(rows))

    def many_species(self):
        self.run("evaluatespecies", MAP_FOLDER=self.scratch("maps"), FOLDER=self.scratch("species"))


class InDock(routes.InDock):
    def before_start_up(self):
        layers.load(self.raster)
        layers.load(self.sites)

    def start_up(self):
        self.open_dock()
        driving.pause()

    def before_enlarged(self):
        larger = "-of", "VRT", "-outsize", "316%", "316%"
        self.raster = derived(self.raster, "enlarged.vrt", *larger)
        self.before_by_default()
        # To style a VRT as a layer, QGIS reads all its source into GDAL's cache, and keeps it.
        self.uncounted_megabytes = gdal.GetCacheUsed() / 2**20

    def enlarged(self):
        self.by_default()

    def before_drag_step(self):
        self.before_by_default()
        self.by_default()
        self.wait_for_maps()

    def drag_step(self):
        steps = []
        for threshold in np.linspace(0.2, 0.8, 30).tolist():
            start = time.perf_counter()
            self.session.choose(fixed_threshold=threshold)
            self.dock.repaint()
            self.canvas.viewport().repaint()
            driving.pause(0.001)
            steps.append(time.perf_counter() - start)
        return [np.median(steps)]

    def before_survey(self):
        self.before_drag_step()
        driving.open_page(self.dock, self.dock.survey)

    def survey(self):
        self.click(self.dock.survey.run)
        assert self.session.surveying.result, self.session.surveying.problem

    def before_sheet(self):
        self.before_drag_step()

    def sheet(self):
        self.click(self.dock.buttons.layouts)
        assert self.session.project.layoutManager().layouts()


if __name__ == "__main__":
    routes.main(*sys.argv[1:], routes={"processing": Processing, "dock": InDock})
