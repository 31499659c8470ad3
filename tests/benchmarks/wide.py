"""Time every other feature at several sizes, with no peer. Linux only."""

import argparse
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from bench import RouteError, make_workload, measure
from osgeo import gdal

# Each title's route and job in wide_routes.py.
FEATURES = {
    "Evaluate as by default": ("processing", "by_default"),
    "Presence only": ("processing", "presence_only"),
    "Within a study area": ("processing", "in_study_area"),
    "Within buffers round records": ("processing", "buffers"),
    "Thinning to 5 km": ("processing", "thinned"),
    "200 sites": ("processing", "few_sites"),
    "Evaluate on the reserves": ("processing", "on_reserves"),
    "Evaluate a single strip": ("processing", "single_strip"),
    "Evaluate an `.asc`": ("processing", "ascii_grid"),
    "A MaxEnt folder of five folds": ("processing", "model_folder"),
    "Uncertainty from 100 coarse draws": ("processing", "coarse_draws"),
    "Confidence map from 100 draws": ("processing", "confidence"),
    "Gap check, with status, to a file": ("processing", "gap_to_file"),
    "Gap check of one continent": ("processing", "continent"),
    "Gap check on the edge of one park": ("processing", "edge_of_park"),
    "Gap check along a coast": ("processing", "coast"),
    "Range change, with the reserves": ("processing", "change_in_reserves"),
    "Compare two maps": ("processing", "compare"),
    "Survey sites": ("processing", "survey"),
    "Layout, as PDF": ("processing", "layout"),
    "Report": ("processing", "report"),
    "Many species": ("processing", "many_species"),
    "Fit BSEL": ("processing", "bsel"),
    "Dock: opening it": ("dock", "start_up"),
    "Dock: Evaluate": ("dock", "by_default"),
    "Dock: Evaluate, ten times the cells": ("dock", "enlarged"),
    "Dock: one step of a threshold drag": ("dock", "drag_step"),
    "Dock: gap check, with the sites in each reserve": ("dock", "gap_with_records"),
    "Dock: survey sites": ("dock", "survey"),
    "Dock: layout": ("dock", "sheet"),
}


def main(options):
    gdal.UseExceptions()
    folders = [options.folder / f"{side}_{options.seed}" for side in options.sides]
    for folder, side in zip(folders, options.sides):
        make_workload(folder, side, options.seed)
    sizes = [f"{side**2 / 1e6:,.0f} million cells" for side in options.sides]
    print(f"| Feature | {' | '.join(sizes)} |\n|{'---|' * (len(sizes) + 1)}")
    failures = []
    for title, (route, job) in FEATURES.items():
        if job in options.jobs:
            cells = []
            for folder in folders:
                run = SimpleNamespace(folder=folder, repeats=1, driver=options.driver)
                try:
                    cells.append(
                        cell(measure(run, job, options.layout, route, "wide_routes.py"), job)
                    )
                except RouteError as error:
                    cells.append("failed")
                    failures.append(str(error))
            print(f"| {title} | {' | '.join(cells)} |", flush=True)
    sys.exit("\n".join(failures) or None)


def cell(timing, job):
    if job == "drag_step":
        return f"{timing.answer[0] * 1000:.0f} ms"
    wait = f", wait {timing.stall:.2f} s" if timing.stall else ""
    return f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB{wait}"


if __name__ == "__main__":
    jobs = sorted({job for _, job in FEATURES.values()})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[1000, 3162, 10_000])
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--layout", choices=["striped", "tiled"], default="striped")
    parser.add_argument("--driver", choices=["gdal", "rasterio"], default="gdal")
    parser.add_argument("--folder", type=Path, help="keep the workloads here, and reuse them")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given.folder = (given.folder or Path(scratch)).resolve()
        main(given)
