"""Draw and save the figures, in parallel."""

import warnings
from functools import partial
from importlib import import_module
from pathlib import Path

import matplotlib
from threadpoolctl import threadpool_limits

from nodewise.report.figures.style import RC_PARAMS
from nodewise.report.results import Results
from nodewise.runtime.workers import run_jobs

# By file stem, the slowest first.
FIGURE_MODULES = {
    "embedding": "embedding",
    "graph": "network",
    "curves": "curves",
    "confusion": "confusion",
    "classes": "classes",
    "comparison": "comparison",
    "calibration": "calibration",
    "filter": "filter",
    "ablation": "ablation",
    "leaderboard": "leaderboard",
}
# The figures that a task draws in their place, since dvc.yaml declares the same files for all.
FIGURE_MODULES_BY_TASK = {
    "regression": {"confusion": "predicted", "classes": "residuals", "calibration": "intervals"}
}


def render_figures(results: Results, output_directory: Path) -> list[Path]:
    """Write a PNG file for each figure that `results` has data for, and return their paths."""
    output_directory.mkdir(parents=True, exist_ok=True)
    optional_data = {
        "embedding": results.has_embedding,
        "curves": results.details["curves"],
        "filter": results.details["filter"],
        "ablation": results.ablation.get("effects"),
        "leaderboard": results.leaderboard,
    }
    names = [name for name in FIGURE_MODULES if optional_data.get(name, True)]
    return list(run_jobs(partial(_render_figure, results, output_directory), names))


def _render_figure(results: Results, output_directory: Path, name: str) -> Path:
    modules = FIGURE_MODULES | FIGURE_MODULES_BY_TASK.get(results.dataset.task.name, {})
    module = import_module(f"nodewise.report.figures.{modules[name]}")
    path = output_directory / f"{name}.png"
    # With more than one thread, the layouts are not deterministic.
    with matplotlib.rc_context(RC_PARAMS), threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = module.draw_figure(results)
        figure.savefig(path, dpi=results.settings.dpi, metadata={"Software": None})
    return path
