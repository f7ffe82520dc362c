"""Draw the figures, and write the report."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data.artifacts import read_json
    from nodewise.data.history import History
    from nodewise.pipeline.storage import load_dataset
    from nodewise.report.figures.placeholder import write_placeholders
    from nodewise.report.figures.render import render_figures
    from nodewise.report.page import render_report
    from nodewise.report.results import Results

    results = Results(
        load_dataset(paths.PREPARED),
        History.load(paths.HISTORY).embedding,
        read_json(paths.SUMMARY),
        read_json(paths.DETAILS),
        params.plot,
        read_json(paths.ABLATION_DETAILS),
        read_json(paths.LEADERBOARD_DETAILS),
    )
    figures = render_figures(results, paths.FIGURES)
    write_placeholders(paths.FIGURES, figures)
    findings = read_json(paths.AUDIT)["findings"]
    page = render_report(results, figures, read_json(paths.DATA_METRICS), findings, params)
    paths.REPORT.write_text(page, "utf-8", newline="\n")
    print(f"{len(figures)} figures in {paths.FIGURES}, and the report in {paths.REPORT}")


if __name__ == "__main__":
    run_stage("plot", main)
