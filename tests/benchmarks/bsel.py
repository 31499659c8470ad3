"""Measures the Bayesian model: the figures in docs/bsel.md."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import support

support.register_package()

from benchmarks.bsel_data import EVERY_TERM, TRUTH, World, logistic, separated, simulated  # noqa: E402

from sdm_evaluator.core import Points, all_bands, evaluate  # noqa: E402
from sdm_evaluator.core.bsel.design import Form, Term  # noqa: E402
from sdm_evaluator.core.bsel.fit import fit_bsel  # noqa: E402
from sdm_evaluator.core.bsel.maps import Content, map_bsel  # noqa: E402
from sdm_evaluator.core.bsel.observations import KeepOut, Sampling  # noqa: E402
from sdm_evaluator.core.bsel.sampler import sample  # noqa: E402
from sdm_evaluator.core.bsel.selection import select  # noqa: E402
from support.files import REFERENCE, read_columns, write_raster  # noqa: E402

SLOTH = REFERENCE / "sloth"


def coverage(options, folder):
    print("sites | RMSE of the mode | largest bias | 95% coverage | converged")
    for sites in (100, 400, 2000):
        rng, errors, covered, converged = np.random.RandomState(sites), [], [], 0
        for _ in range(options.repeats):
            design = simulated(rng, sites)
            posterior = sample(design.model(design.terms), rng)
            low, high = posterior.interval(95).T
            errors.append(posterior.mode - TRUTH)
            covered.append((low <= TRUTH) & (high >= TRUTH))
            converged += posterior.diagnostics.converged
        rmse, bias = np.sqrt(np.mean(np.square(errors))), np.abs(np.mean(errors, axis=0)).max()
        print(f"{sites} | {rmse:.3f} | {bias:.3f} | {np.mean(covered):.1%} | {converged}")


def calibration(options, folder):
    """With the true effects drawn from the prior, exact intervals cover at exactly their level."""
    rng, covered = np.random.RandomState(1), []
    for _ in range(options.repeats):
        design = simulated(rng, 100)
        model = design.model(design.terms)
        truth = rng.normal(0, model.prior_sd)
        observed = (rng.rand(100) < logistic(model.design @ truth)).astype(np.int8)
        low, high = sample(replace(model, observed=observed), rng).interval(95).T
        covered.append((low <= truth) & (high >= truth))
    print(f"100 sites, effects drawn from the prior: 95% coverage is {np.mean(covered):.1%}")


def selection(options, folder):
    print("sites | both true predictors found | and no other | useless ones kept")
    truth = {Term(0), Term(1)}
    for sites in (100, 400):
        rng, chosen = np.random.RandomState(sites), []
        for _ in range(options.repeats):
            steps = select(simulated(rng, sites, predictors=8, form=Form()), rng)
            chosen.append(set([step for step in steps if step.is_kept][-1].terms))
        found, exact, extra = np.mean(
            [(truth <= each, truth == each, len(each - truth) / 6) for each in chosen], axis=0
        )
        print(f"{sites} | {found:.1%} | {exact:.1%} | {extra:.1%}")


def glm(options, folder):
    from sklearn.linear_model import LogisticRegression

    for prior_sd in (1000, 2.5):
        design = simulated(np.random.RandomState(1), 1000, 4, Form(False, True, False, prior_sd))
        model = design.model(design.terms)
        # The weights drown its default penalty.
        peer = LogisticRegression(tol=1e-12, max_iter=1000)
        peer.fit(model.design[:, 1:], model.observed, np.full(1000, 1e9))
        gap = np.abs(model.mode - [*peer.intercept_, *peer.coef_[0]]).max()
        print(f"prior SD {prior_sd}: the largest difference from maximum likelihood is {gap:.1e}")


def peer(options, folder):
    if not options.peer_python:
        print("Skipped: give --peer-python.")
        return
    rng = np.random.RandomState(1)
    cases = {
        "simulated": simulated(rng, 500),
        "large": simulated(rng, 5000, 8),
        "separated": separated(rng, 100),
    }
    if SLOTH.is_dir():
        for name, form in (("sloth", EVERY_TERM), ("sloth, squares", Form(True, True, False))):
            cases[name] = fit_bsel(all_bands(SLOTH / "bio.tif"), sloth_records(), form=form).design
    print("case | sites | effects | own ESS/s | NUTS ESS/s | ratio | means, in SDs | SDs")
    for name, design in cases.items():
        seconds = []
        for _ in range(3):
            model, start = design.model(design.terms), time.perf_counter()
            posterior = sample(model, np.random.RandomState(1))
            seconds.append(time.perf_counter() - start)
        data = {key: getattr(model, key) for key in ("design", "observed", "prior_sd")}
        np.savez(folder / "case.npz", **data, draws=posterior.draws, seconds=np.median(seconds))
        script = Path(__file__).with_name("bsel_peer.py")
        output = subprocess.check_output([options.peer_python, "-I", script, folder / "case.npz"])
        results = json.loads(output.splitlines()[-1])
        own, best = results["own"], max(results["diagonal"], results["dense"], key=rate)
        shift = np.max(np.abs(np.subtract(own["mean"], best["mean"])) / best["sd"])
        spread = np.abs(np.divide(own["sd"], best["sd"]) - 1).max()
        r_hat = np.abs(posterior.diagnostics.r_hat - own["r_hat"]).max()
        ess = np.abs(posterior.diagnostics.bulk_ess / own["ess"] - 1).max()
        print(
            f"{name} | {len(model.design)} | {model.mode.size} | {rate(own):,.0f} | "
            f"{rate(best):,.0f} | {rate(own) / rate(best):.1f} | {shift:.2f} | {spread:.1%} "
            f"(against ArviZ: R-hat {r_hat:.0e}, ESS {ess:.1%})"
        )
    print(results["versions"])


def rate(result):
    return min(result["ess"]) / result["seconds"]


def sloth_records():
    return Points(*np.array(read_columns(SLOTH / "bradypus.csv")[1:], float), "EPSG:4326")


def sloth(options, folder):
    if not SLOTH.is_dir():
        print(f"Skipped: the reference data are not in {SLOTH}.")
        return
    x, y, present = np.array(read_columns(SLOTH / "sites.csv"), float)
    sites, bands = Points(x, y, "EPSG:4326"), all_bands(SLOTH / "bio.tif")

    def scores(path):
        evaluation = evaluate(path, sites, present)
        return evaluation.auc, evaluation.counts.tss.max()

    print("map | AUC and maximum TSS (lowest, median, highest of seeds 1 to 20)")
    for name, form in {"default": Form(), "no expansion": Form(expansion=False)}.items():
        found = []
        for seed in range(1, 21):
            sampling = Sampling(KeepOut(sites))
            fit = fit_bsel(bands, sloth_records(), form=form, sampling=sampling, seed=seed)
            map_bsel(fit, {Content.MODE: folder / "map.tif"})
            found.append(scores(folder / "map.tif"))
        print(name, "|", *np.percentile(found, [0, 50, 100], axis=0).T.round(3))
    for name in ("glm.tif", "forest.tif"):
        print(name, "|", *np.round(scores(SLOTH / name), 3))


def maps(options, folder):
    print("cells | seconds to fit | seconds for five maps | peak MB")
    world = World(folder)
    for finer in (17, 34, 68):
        path, step = folder / "large.tif", 0.1 / finer
        # A process of its own for each step, so that the peak is the job's alone.
        apart(write_finer, path, world.values, finer, step)
        print(f"{(60 * finer) ** 2:,} |", apart(timed_maps, path, world.presences, folder))


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_finer(path, values, finer, step):
    values = values.repeat(finer, axis=1).repeat(finer, axis=2)
    write_raster(path, values, (0, step, 0, 6, 0, -step), options=["TILED=YES"])


def timed_maps(path, presences, folder):
    start = time.perf_counter()
    fit = fit_bsel(all_bands(path), presences)
    fitted = time.perf_counter()
    map_bsel(fit, {each: folder / f"{each.name}.tif" for each in Content})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{fitted - start:.1f} | {time.perf_counter() - fitted:.1f} | {peak:.0f}"


if __name__ == "__main__":
    parts = {
        each.__name__: each for each in (coverage, calibration, selection, glm, peer, sloth, maps)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=200, help="data sets to simulate")
    parser.add_argument("--peer-python", help="the python of the environment in bsel_peers.yml")
    options = parser.parse_args()
    for name in options.only:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options, Path(folder))
