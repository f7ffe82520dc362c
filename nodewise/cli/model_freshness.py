"""Whether the saved model was trained on the current source, according to dvc.lock."""

from pathlib import Path
from typing import Any

from dvc.repo import Repo

from nodewise import paths
from nodewise.cli.dvc_state import (
    compute_hash,
    get_recorded_hashes,
    open_repository,
    read_locked_stages,
)
from nodewise.errors import UserError


def check_model_freshness(source_directory: Path) -> list[str]:
    """Raise if the model's training data has changed. Returns notes on what could not be checked.

    Changed code or settings pass: the model and its prepared graph still belong together. So do
    changed outputs of featurize, which the model stores or recomputes.
    """
    stages = read_locked_stages()
    download, preprocess = stages.get("download", {}), stages.get("preprocess", {})
    # The stage that wrote the model. A project of the first release has no stage `ensemble`.
    writer: dict[str, Any] = next(filter(_get_model_hashes, stages.values()), {})
    with open_repository() as repository:
        if not _is_locked_model(repository, writer):
            return [
                f"{paths.MODEL} is not the model in {paths.LOCK}, and may be outdated. "
                "Run `dvc checkout` or `dvc repro`."
            ]

        source_hash = get_recorded_hashes(download, "deps").get(source_directory)
        is_pulled = all(file.with_suffix("").exists() for file in source_directory.glob("*.dvc"))
        graph_hashes = _get_input_hashes(writer, paths.PREPARED)
        if source_hash is None:
            cause = f"it was not trained on {source_directory}"
        elif is_pulled and _is_modified(repository, source_directory, source_hash):
            cause = f"{source_directory} has changed since it was trained"
        elif not (
            _is_produced_by(download, _get_input_hashes(preprocess, paths.RAW))
            and all(
                _is_produced_by(preprocess, _get_input_hashes(stage, paths.PREPARED))
                for stage in (writer, *_list_upstream_stages(stages, writer))
            )
        ) or any(_is_modified(repository, path, md5) for path, md5 in graph_hashes.items()):
            cause = "the graph has changed since it was trained"
        elif is_pulled:
            return []
        else:
            return [f"The tables of {source_directory} are not pulled, so they were not checked."]
    raise UserError(f"{paths.MODEL} is outdated: {cause}. Run `dvc repro` first.")


def _get_model_hashes(stage: dict[str, Any]) -> dict[Path, str]:
    """The recorded output of `stage` that is or contains the saved model, if any."""
    hashes = get_recorded_hashes(stage, "outs")
    return {path: md5 for path, md5 in hashes.items() if paths.MODEL.is_relative_to(path)}


def _list_upstream_stages(stages: dict[str, Any], stage: dict[str, Any]) -> list[dict[str, Any]]:
    """The locked stages that have an output which `stage` reads."""
    inputs = get_recorded_hashes(stage, "deps").keys()
    return [each for each in stages.values() if inputs & get_recorded_hashes(each, "outs").keys()]


def _is_locked_model(repository: Repo, stage: dict[str, Any]) -> bool:
    """Whether the saved model is the output that dvc.lock records for `stage`."""
    hashes = _get_model_hashes(stage)
    return any(not _is_modified(repository, path, md5) for path, md5 in hashes.items())


def _is_modified(repository: Repo, path: Path, md5: str) -> bool:
    return path.exists() and compute_hash(repository, path) != md5


def _get_input_hashes(stage: dict[str, Any], directory: Path) -> dict[Path, str]:
    hashes = get_recorded_hashes(stage, "deps")
    return {path: md5 for path, md5 in hashes.items() if path.is_relative_to(directory)}


def _is_produced_by(stage: dict[str, Any], hashes: dict[Path, str]) -> bool:
    """A file in a directory output passes, since dvc.lock has only the directory's hash."""
    outputs = get_recorded_hashes(stage, "outs")
    return all(outputs.get(path) == md5 or path.parent in outputs for path, md5 in hashes.items())
