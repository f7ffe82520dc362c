"""The outputs that dvc.yaml declares."""

from pathlib import Path
from typing import Any


def list_stage_outputs(stage: dict[str, Any], key: str = "") -> list[Path]:
    """The outs, metrics and plots of a parsed stage. `key` selects the item of a `foreach`."""
    patterns = (
        entry if isinstance(entry, str) else next(iter(entry))
        for section in ("outs", "metrics", "plots")
        for entry in stage.get("do", stage).get(section, [])
    )
    return [Path(pattern.replace("${key}", key).replace("${item}", key)) for pattern in patterns]


def list_outputs(pipeline: dict[str, Any]) -> list[Path]:
    """The outputs of all stages of a parsed dvc.yaml."""
    return [
        output
        for stage in pipeline["stages"].values()
        for key in stage.get("foreach", [""])
        for output in list_stage_outputs(stage, str(key))
    ]
