"""Samples a saved model by NumPyro's NUTS, and judges both samplers' draws by ArviZ.

Runs in the environment of bsel_peers.yml, and prints one line of JSON.
"""

import json
import sys
import time

import arviz
import jax
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import MCMC, NUTS

CHAINS, WARM_UP, DRAWS = 4, 500, 1000


def model(design, observed, prior_sd):
    effects = numpyro.sample("effects", distributions.Normal(0, prior_sd))
    numpyro.sample("observed", distributions.Bernoulli(logits=design @ effects), obs=observed)


def nuts(case, dense_mass):
    """All chains in one compiled function, so that the time leaves compiling out."""

    def chain(key):
        kernel = NUTS(model, dense_mass=dense_mass)
        run = MCMC(kernel, num_warmup=WARM_UP, num_samples=DRAWS, progress_bar=False)
        run.run(key, case["design"], case["observed"], case["prior_sd"])
        return run.get_samples()["effects"]

    keys = jax.random.split(jax.random.PRNGKey(1), CHAINS)
    compiled = jax.jit(lambda keys: jax.lax.map(chain, keys)).lower(keys).compile()
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        draws = np.asarray(compiled(keys))
        runs.append(time.perf_counter() - start)
    return draws, float(np.median(runs))


def judged(draws, seconds):
    """Of draws shaped (chain, iteration, effect)."""
    effects, pooled = np.moveaxis(draws, -1, 0), draws.reshape(-1, draws.shape[-1])
    return {
        "seconds": seconds,
        "ess": [float(arviz.ess(each, method="bulk")) for each in effects],
        "r_hat": [float(arviz.rhat(each)) for each in effects],
        "mean": pooled.mean(axis=0).tolist(),
        "sd": pooled.std(axis=0).tolist(),
    }


if __name__ == "__main__":
    numpyro.enable_x64()
    case = dict(np.load(sys.argv[1]))
    results = {
        "own": judged(case["draws"].swapaxes(0, 1), float(case["seconds"])),
        "diagonal": judged(*nuts(case, dense_mass=False)),
        "dense": judged(*nuts(case, dense_mass=True)),
        "versions": f"NumPyro {numpyro.__version__}, ArviZ {arviz.__version__}",
    }
    print(json.dumps(results))
