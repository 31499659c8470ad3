from __future__ import annotations

from qgis.core import (
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFileDestination,
)

from ...core import gather, write_report, write_results
from ...core.feedback import stage
from .arguments import Arguments
from .base import Algorithm, Work
from .extras import FullRequest, full_parameters
from .run import Results, Run


class Report(Algorithm):
    NAME = "report"
    TITLE = "Write a report"
    HELP = (
        "Evaluates a suitability map, and writes one self-contained HTML file about it.",
        "The report holds the reading, maps, figures, tables, the account of records, and a "
        "methods paragraph with its citations. It shows no site's location.",
        "Protected areas and other maps each add a section. The results and settings can also be "
        "saved as JSON.",
    )

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *full_parameters(),
            QgsProcessingParameterFileDestination("OUTPUT", "Report", "HTML files (*.html)"),
            QgsProcessingParameterFileDestination(
                "JSON", "Results and settings", "JSON files (*.json)", None, True, False
            ),
        ]

    def plan(self, arguments: Arguments) -> Work:
        request = FullRequest(arguments)

        def work(run: Run) -> Results:
            outputs = run.outputs(request.rasters, files=["OUTPUT", "JSON"])
            study = request.run(run, stage(run.progress, 0, 0.3))
            checked = request.check(study, stage(run.progress, 0.3, 0.5))
            findings = gather(
                study,
                check=checked.check if checked else None,
                area_names=checked.names if checked else (),
                comparison=request.compare(stage(run.progress, 0.5, 0.6)),
                limit=request.limit,
                progress=stage(run.progress, 0.6, 0.7),
            )
            write_report(findings, outputs["OUTPUT"], request.title, stage(run.progress, 0.7, 1))
            if "JSON" in outputs:
                write_results(findings, outputs["JSON"])
            return outputs

        return work
