"""Simulated data whose true effects are known, for the tests and the benchmark of the model."""

import numpy as np

from sdm_evaluator.core import Points
from sdm_evaluator.core.bsel.design import Design, Form
from support.files import write_raster

# The intercept, then d, g and h of the first two predictors.
TRUTH = np.array([-0.5, 1.2, 0.6, 0.0, -0.8, 0.0, 0.5])
EVERY_TERM = Form(selection=False)
SIDE, CELL_DEGREES = 60, 0.1


def logistic(logit):
    return 1 / (1 + np.exp(-logit))


def simulated(rng, sites, predictors=2, form=EVERY_TERM, correlation=0.4):
    """Correlated predictors in arbitrary units, of which the first two act by `TRUTH`."""
    shared, own = rng.randn(sites), rng.randn(predictors, sites)
    values = 20 + 5 * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own)
    variables = np.vstack([values, rng.uniform(-70, -50, (2, sites))])
    z1, z2, *_, x, y = ((each - each.mean()) / each.std() for each in variables)
    logit = TRUTH @ [np.ones(sites), z1, z1 * x, z1 * y, z2, z2 * x, z2 * y]
    observed = (rng.rand(sites) < logistic(logit)).astype(np.int8)
    return Design([f"z{at + 1}" for at in range(predictors)], variables, observed, form)


def separated(rng, sites, form=EVERY_TERM):
    """The first of two predictors parts the classes perfectly."""
    variables = rng.randn(4, sites)
    return Design(["z1", "z2"], variables, (variables[0] > 0).astype(np.int8), form)


class World:
    """Three predictors on a map, and a species that answers to the first two."""

    def __init__(self, folder, sites=600):
        rng = np.random.RandomState(0)
        y, x = np.mgrid[1 : -1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
        warm, wet = np.sin(3 * x + y), np.cos(4 * y) + 0.3 * rng.randn(SIDE, SIDE)
        self.values = np.array([15 + 8 * warm, 900 + 300 * wet, rng.rand(SIDE, SIDE)], "float32")
        self.truth = logistic(-1 + 2.5 * warm + 1.5 * y * wet)
        self.transform = (0, CELL_DEGREES, 0, SIDE * CELL_DEGREES, 0, -CELL_DEGREES)
        self.path = self.write(folder / "climate.tif", self.values)
        self.cells = np.divmod(rng.choice(SIDE * SIDE, sites, replace=False), SIDE)
        row, col = self.cells
        self.sites = Points(
            (col + 0.4) * CELL_DEGREES, (SIDE - row - 0.4) * CELL_DEGREES, "EPSG:4326"
        )
        self.observed = (rng.rand(sites) < self.truth[row, col]).astype(int)
        self.presences = self.sites.take(self.observed == 1)

    def write(self, path, values, **more):
        return write_raster(path, values, self.transform, **more)
