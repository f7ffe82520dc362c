"""Render the report: page.html, with the blocks of the task's own template."""

import base64
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from nodewise.config.keys import flatten_keys, format_param_value
from nodewise.config.schema import Params
from nodewise.evaluation.formatting import (
    format_headline,
    format_metric_name,
    format_model_verdict,
    format_score,
    format_verdict,
    import_task_formatting,
    list_member_rows,
)
from nodewise.report.results import Results
from nodewise.version import VERSION

REPORTED_LIBRARIES = ("torch", "torch-geometric", "scikit-learn", "numpy", "scipy", "dvc")


def render_report(
    results: Results,
    figure_paths: list[Path],
    counts: dict[str, Any],
    findings: list[dict[str, str]],
    params: Params,
) -> str:
    """The HTML of the report.

    Args:
        results: The input of the figures.
        figure_paths: The result of `render_figures`. The files are embedded in the page.
        counts: The content of metrics/data.json.
        findings: The findings in audit.json.
        params: All params. Those that differ from the defaults are listed first.
    """
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["score"] = format_score
    values, defaults = flatten_keys(params.model_dump()), flatten_keys(Params().model_dump())
    formatting = import_task_formatting(results.details)
    return environment.get_template(f"{results.dataset.task.name}.html").render(
        **vars(results),
        has_embedding=results.has_embedding,
        formatting=formatting,
        headline=format_headline(results.summary, results.details),
        verdict=format_verdict(results.summary, results.details),
        model_verdict=format_model_verdict(results.summary, results.details),
        member_rows=list_member_rows(results.summary, results.details),
        coverage=formatting.format_coverage(results.summary, results.details),
        metric_name=format_metric_name(results.dataset.task.metric_name),
        counts=counts,
        findings=findings,
        images={path.stem: base64.b64encode(path.read_bytes()).decode() for path in figure_paths},
        params={key: format_param_value(value) for key, value in values.items()},
        changed_keys=[key for key, value in values.items() if defaults.get(key) != value],
        versions={"nodewise": VERSION, "Python": platform.python_version()}
        | {name: version(name) for name in REPORTED_LIBRARIES},
    )
