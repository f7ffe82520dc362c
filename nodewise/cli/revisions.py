"""Read a commit, an experiment or the workspace through DVC."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from dvc.exceptions import DvcException
from dvc.repo import Repo
from ruamel.yaml import YAML, YAMLError

from nodewise import paths
from nodewise.cli.dvc_commands import is_stage_current
from nodewise.config.reading import PARAMS_FILE
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.predictions import Predictions
from nodewise.errors import UserError
from nodewise.evaluation.diff.outputs import ENSEMBLE, RevisionOutputs
from nodewise.evaluation.diff.revision import WORKSPACE, Revision
from nodewise.migrations import load_artifact
from nodewise.pipeline.storage import NODES_FILE, load_dataset

NODES_PATH = paths.PREPARED / NODES_FILE


def read_revision(name: str) -> Revision:
    """The results of `name`, which is a git revision, a DVC experiment or WORKSPACE."""
    if name == WORKSPACE:
        return replace(
            _load_revision(name, Path.read_bytes), is_stale=not is_stage_current("evaluate")
        )
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    try:
        with Repo() as repository, repository.switch(name):
            return _load_revision(
                name, lambda path: repository.dvcfs.cat_file(f"/{path.as_posix()}")
            )
    except DvcException:
        raise UserError(
            f"There is no commit, branch or experiment {name}. `dvc exp list` shows the "
            "experiments. In a shallow clone, run `git fetch --unshallow` first."
        ) from None


def _load_revision(name: str, read_bytes: Callable[[Path], bytes]) -> Revision:
    try:
        yaml = YAML(typ="safe")  # as DVC reads them
        params, lock = (yaml.load(read_bytes(path)) for path in (PARAMS_FILE, paths.LOCK))
        summary, data_metrics = (
            json.loads(read_bytes(path)) for path in (paths.SUMMARY, paths.DATA_METRICS)
        )
    except (FileNotFoundError, ValueError, YAMLError):
        raise UserError(
            f"{name} has no results, or damaged ones, in {paths.METRICS}/ and {paths.LOCK}. "
            "Run `dvc repro` there, and commit them."
        ) from None
    outputs = None
    # Each kind of remote raises its own errors, which all mean that outputs are missing.
    with TemporaryDirectory() as directory, suppress(Exception):

        def copy_file(path: Path) -> Path:
            copy = Path(directory, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(read_bytes(path))
            return copy

        prepared = copy_file(NODES_PATH).parent
        dataset = load_dataset(prepared, with_adjacency=False, load_content=load_artifact)
        model, ensemble = Predictions.load(copy_file(paths.MODEL_PREDICTIONS), load_artifact), None
        if ENSEMBLE in summary:
            ensemble = EnsembleResult.load(copy_file(paths.ENSEMBLE_PREDICTIONS), load_artifact)
        outputs = RevisionOutputs.from_stages(dataset, model, ensemble)
    return Revision.from_files(name, params, lock, summary, data_metrics, outputs)
