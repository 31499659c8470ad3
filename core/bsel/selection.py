"""Forward selection of terms by the deviance information criterion (DIC)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..feedback import EvaluatorError, Progress, no_progress, stage
from .design import Design, Term
from .diagnostics import HIGHEST_R_HAT, LOWEST_ESS
from .sampler import Posterior, sample

# A useless predictor lowers DIC by this much about one time in twenty.
LEAST_GAIN = 2.0
# The number of steps is not known ahead, so each fills this share of the progress that is left.
PROGRESS_PER_STEP = 0.2

Terms = tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Step:
    added: Terms
    terms: Terms
    posterior: Posterior
    is_kept: bool


def select(
    design: Design, rng: np.random.RandomState, progress: Progress = no_progress
) -> list[Step]:
    """From the intercept alone. The last step may be one that was tried and not kept.

    Each step ranks the candidates by their approximate DIC, and samples the best for its real one.
    """
    steps = [Step((), (), _converged(design, (), rng, stage(progress, 0, 0.05)), True)]
    if not design.form.selection:
        terms = tuple(design.terms)
        posterior = _converged(design, terms, rng, stage(progress, 0.05, 1))
        return [*steps, Step(terms, terms, posterior, True)]
    done = 0.05
    while steps[-1].is_kept and (candidates := _candidates(design, steps[-1].terms)):
        last, part = steps[-1], stage(progress, done, done + (1 - done) * PROGRESS_PER_STEP)
        done += (1 - done) * PROGRESS_PER_STEP
        scores: list[float] = []
        for added in candidates:
            part(0.2 * len(scores) / len(candidates))
            # Each term must earn its place: a square does not ride in with a useful predictor.
            scores.append(
                design.model(last.terms + added).approximate_dic() + LEAST_GAIN * len(added)
            )
        added = candidates[int(np.argmin(scores))]
        posterior = _converged(design, last.terms + added, rng, stage(part, 0.2, 1))
        is_kept = posterior.dic <= last.posterior.dic - LEAST_GAIN * len(added)
        steps.append(Step(added, last.terms + added, posterior, is_kept))
    return steps


def _candidates(design: Design, chosen: Terms) -> list[Terms]:
    """A square brings its predictor along, which alone may show nothing of a humped response."""
    return [
        tuple(each for each in dict.fromkeys([Term(term.predictor), term]) if each not in chosen)
        for term in design.terms
        if term not in chosen
    ]


def _converged(
    design: Design, terms: Terms, rng: np.random.RandomState, progress: Progress
) -> Posterior:
    posterior = sample(design.model(terms), rng, progress)
    found = posterior.diagnostics
    if not found.converged:
        raise EvaluatorError(
            f"The chains did not converge in {len(posterior.pooled):,} draws (R-hat "
            f"{found.highest_r_hat:.3f}, which must be at most {HIGHEST_R_HAT}; effective sample "
            f"size {found.lowest_ess:.0f}, at least {LOWEST_ESS}), so there is no result: try "
            "fewer terms or a smaller prior SD."
        )
    return posterior
