"""Time every other feature at several sizes, with no peer. Linux only."""

import argparse
import tempfile
from pathlib import Path
from types import SimpleNamespace

from bench import make_workload, measure
from osgeo import gdal

# Each title's route and job in wide_routes.py.
FEATURES = {
    "Evaluate, with 2,000 resamples": ("processing", "resampled"),
    "Presence only, with Boyce": ("processing", "presence_only"),
    "Thinning to 5 km": ("processing", "thinned"),
    "200 sites": ("processing", "few_sites"),
    "One continent-sized polygon": ("processing", "continent"),
    "Evaluate on the reserves": ("processing", "on_reserves"),
    "Binary map": ("processing", "binarise"),
    "Interval length from 100 draws": ("processing", "draws"),
    "Confidence map from 100 draws": ("processing", "confidence"),
    "Gap check, with status, to a file": ("processing", "gap_to_file"),
    "Compare two maps": ("processing", "compare"),
    "Survey sites": ("processing", "survey"),
    "Layout, as PDF": ("processing", "layout"),
    "Report": ("processing", "report"),
    "Many species, a million cells each": ("processing", "many_species"),
    "Evaluate an `.asc`": ("processing", "ascii_grid"),
    "Dock: opening it": ("dock", "start_up"),
    "Dock: Evaluate, all defaults": ("dock", "all_defaults"),
    "Dock: one step of a threshold drag": ("dock", "drag_step"),
    "Dock: gap check": ("dock", "watched_gap"),
    "Dock: layout": ("dock", "sheet"),
}


def main(options):
    gdal.UseExceptions()
    folders = [options.folder / f"{side}_{options.seed}" for side in options.sides]
    for folder, side in zip(folders, options.sides):
        make_workload(folder, side, options.seed)
    sizes = [f"{side**2 / 1e6:,.0f} million cells" for side in options.sides]
    print(f"| Feature | {' | '.join(sizes)} |\n|{'---|' * (len(sizes) + 1)}")
    for title, (route, job) in FEATURES.items():
        if job in options.jobs:
            runs = (SimpleNamespace(folder=folder, repeats=1) for folder in folders)
            how = (job, options.layout, route, options.driver, "wide_routes.py")
            cells = (cell(measure(each, *how), route, job) for each in runs)
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


def cell(timing, route, job):
    if job == "drag_step":
        return f"{timing.answer[0] * 1000:.0f} ms"
    stall = f", longest stall {timing.answer[0]:.2f} s" if route == "dock" and timing.answer else ""
    return f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB{stall}"


if __name__ == "__main__":
    jobs = [job for _, job in FEATURES.values()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[1000, 3162, 10_000])
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--layout", choices=["striped", "tiled"], default="striped")
    parser.add_argument("--driver", choices=["gdal", "rasterio"], default="gdal")
    parser.add_argument("--folder", type=Path, help="keep the workloads here, and reuse them")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given.folder = (given.folder or Path(scratch)).resolve()
        main(given)
