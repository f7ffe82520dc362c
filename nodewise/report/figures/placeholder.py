"""Placeholders for the optional figures, since DVC requires every declared output to exist."""

from pathlib import Path

from matplotlib.figure import Figure

MESSAGE_BY_FIGURE = {
    "embedding": "No embedding: this model gives all nodes the same one.",
    "curves": "No training curves: this model has no epochs.",
    "filter": "No filter: this model learns none.",
    "ablation": "No ablation: ablate.grid has no values to compare.",
    "leaderboard": "No leaderboard: compare.models is empty.",
}


def write_placeholders(output_directory: Path, rendered_paths: list[Path]) -> None:
    """Write a one-line image for each optional figure that is not in `rendered_paths`."""
    for name, message in MESSAGE_BY_FIGURE.items():
        path = output_directory / f"{name}.png"
        if path not in rendered_paths:
            figure = Figure((4.5, 0.4))
            figure.text(0.5, 0.5, message, ha="center", va="center")
            figure.savefig(path, dpi=100, metadata={"Software": None})
