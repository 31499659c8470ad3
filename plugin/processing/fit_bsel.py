from __future__ import annotations

from functools import partial

from qgis.core import QgsProcessingParameterDefinition, QgsProcessingParameterRasterDestination

from ...core import Fate
from ...core.bsel.fit import Fit
from ...core.bsel.maps import Content, map_bsel
from ...core.bsel.views import diagnostics_table, scaling_table, selection_table, summary
from ...core.feedback import stage
from .arguments import Arguments
from .base import Algorithm, Work
from .bsel_inputs import Inputs, input_parameters
from .bsel_layers import all_sites, held_out_records, style_held_out, style_map, style_roles
from .parameters import optional_raster_output, table_output, vector_output
from .run import Results, Run

MAPS = {
    "DENSITY": Content.DENSITY,
    "LOWER": Content.LOWER,
    "UPPER": Content.UPPER,
    "LENGTH": Content.LENGTH,
    "OUTPUT": Content.MODE,
}
TABLES = {"STEPS": selection_table, "DIAGNOSTICS": diagnostics_table, "SCALING": scaling_table}
VECTORS = {
    "SITES": (all_sites, style_roles, "Sites of the fit"),
    "HELD_OUT": (held_out_records, style_held_out, "Held-out records"),
}


class FitBsel(Algorithm):
    NAME = "fitbsel"
    TITLE = "Fit a Bayesian model (BSEL)"
    HELP = (
        "Makes a suitability map and its uncertainty from records and predictor rasters, by the "
        "Bayesian spatially expanded logistic model of Ruete and Leynaud (2015).",
        "<b>Spatial expansion</b> lets each effect change along x and y. <b>Quadratic terms</b> "
        "allow a humped response. <b>Forward selection</b> adds terms while each lowers DIC by 2.",
        "With no presence field, as many unvisited sites as records are added, each taken as "
        "present with probability p*, the records' kernel density scaled to 0–1.",
        "To test the map honestly, ask for the output <b>Held-out records</b>: whole blocks of "
        "records then stay out of the fit. Choose that layer as Validation in the dock, and the "
        "interval length, or the two bounds, as Uncertainty.",
        "The maps are on the first predictor's grid. If the chains do not converge, the algorithm "
        "says so and writes nothing.",
    )
    NUMBERS = {
        "DIC": "DIC",
        "R_HAT": "Highest R-hat",
        "ESS": "Lowest effective sample size",
        "BANDWIDTH_USED": "Kernel bandwidth (km)",
        "N_FITTED": "Records fitted",
        "N_HELD_OUT": "Records held out",
        "N_KEPT_OUT": "Records near a site to keep out",
        "N_EXCLUDED": "Records left out for other reasons",
        "N_UNVISITED": "Unvisited sites added",
    }
    TEXTS = {"TERMS": "Terms in the model"}

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *input_parameters(),
            QgsProcessingParameterRasterDestination("OUTPUT", "Suitability (posterior mode)"),
            QgsProcessingParameterRasterDestination("LENGTH", "95% interval length", None, True),
            optional_raster_output("LOWER", "95% lower bound"),
            optional_raster_output("UPPER", "95% upper bound"),
            optional_raster_output("DENSITY", "Prior density p*"),
            vector_output("HELD_OUT", "Held-out records", optional=True),
            vector_output("SITES", "Every record's role, and the unvisited sites", optional=True),
            table_output("STEPS", "Selection steps and effects", by_default=True),
            table_output("DIAGNOSTICS", "Convergence diagnostics"),
            table_output("SCALING", "Means and SDs of the predictors"),
        ]

    def plan(self, arguments: Arguments) -> Work:
        inputs = Inputs(arguments)

        def work(run: Run) -> Results:
            outputs = run.outputs(inputs.predictors, list(MAPS), list(TABLES), list(VECTORS))
            fit, feature_ids = inputs.fit("HELD_OUT" in outputs, stage(run.progress, 0, 0.5))
            run.warn([*inputs.notices, *fit.notices])
            for line in summary(fit):
                run.say(line)
            paths = {content: outputs[name] for name, content in MAPS.items() if name in outputs}
            map_bsel(fit, paths, stage(run.progress, 0.5, 1))
            for content, path in paths.items():
                run.present(path, f"{content.value}: {inputs.name}", partial(style_map, content))
            run.write_tables(
                outputs, {name: partial(table, fit) for name, table in TABLES.items()}, main="STEPS"
            )
            for name, (features, style, title) in VECTORS.items():
                if name in outputs:
                    outputs[name] = run.write_features(
                        name, outputs[name], features(fit, feature_ids)
                    )
                    run.present(outputs[name], f"{title}: {inputs.name}", style)
            return {**outputs, **_figures(fit)}

        return work


def _figures(fit: Fit) -> Results:
    found, posterior = fit.observations, fit.final.posterior
    left_out = found.records.exclusions()
    held_out, kept_out = left_out.pop(Fate.HELD_OUT, 0), left_out.pop(Fate.KEPT_OUT, 0)
    return {
        "DIC": posterior.dic,
        "R_HAT": posterior.diagnostics.highest_r_hat,
        "ESS": posterior.diagnostics.lowest_ess,
        "BANDWIDTH_USED": found.density.bandwidth_km if found.density else None,
        "N_FITTED": found.records.n_used,
        "N_HELD_OUT": held_out,
        "N_KEPT_OUT": kept_out,
        "N_EXCLUDED": sum(left_out.values()),
        "N_UNVISITED": len(found.unvisited.sites) if found.unvisited else 0,
        "TERMS": "; ".join(map(fit.design.term_name, fit.final.terms)),
    }
