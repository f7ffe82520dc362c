"""`nodewise predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nodewise import paths
from nodewise.cli.atomic import open_staging_directory
from nodewise.cli.git_commands import exclude_from_git
from nodewise.cli.model_freshness import check_model_freshness
from nodewise.cli.pipeline_outputs import is_output, is_within
from nodewise.cli.prediction_files import is_predictions_file
from nodewise.config.ensemble import MODEL
from nodewise.config.schema import load_params
from nodewise.errors import UserError
from nodewise.evaluation.prediction_tables import TABLE_SUFFIXES, write_table
from nodewise.io.spec import FILE_KEYS
from nodewise.migrations import load_artifact
from nodewise.pipeline.storage import FEATURES_FILE, load_dataset, load_feature_matrix

if TYPE_CHECKING:
    from nodewise.pipeline.preprocess import PreparedDataset
    from nodewise.pipeline.saved_model import SavedModel


def run_command(output_path: Path, **flags: Any) -> None:
    """Write predictions for the graph that `flags`, which are keys of `TableSource`, describe."""
    requested = {key: value for key, value in flags.items() if value}
    input_paths = [Path(requested[key]) for key in FILE_KEYS if key in requested]
    params = load_params()
    checked_version = _get_file_version(output_path)
    _check_output_path(output_path, input_paths, Path(params.data.root))
    notes = []
    if paths.MODEL.exists():
        notes = check_model_freshness(Path(params.data.root, params.data.name))

    from nodewise.pipeline.predict import predict_files
    from nodewise.pipeline.saved_model import SavedModel

    model = SavedModel.load(paths.MODEL, params.model.name, load_artifact)
    (table, score_notes), report_lines = predict_files(
        model, _load_training_graph(model), requested, params.evaluate.coverage
    )
    print(
        *report_lines,
        *exclude_from_git([*input_paths, output_path]),
        *notes,
        *score_notes,
        sep="\n",
    )
    with open_staging_directory(output_path.resolve().parent) as staging_directory:
        write_table(table, staging_directory / output_path.name)
        if _get_file_version(output_path) != checked_version:
            _check_output_path(output_path, input_paths, Path(params.data.root))
        (staging_directory / output_path.name).replace(output_path.resolve())
    noun = "node" if len(table) == 1 else "nodes"
    scorer = model.params.model.name if list(model.members) == [MODEL] else "the ensemble"
    print(f"{len(table):,} {noun} scored by {scorer}, in {output_path}")
    if (model.params.model, model.params.preprocess) != (params.model, params.preprocess):
        print("That model is older than the settings in params.yaml. `dvc repro` retrains it.")


def _check_output_path(output_path: Path, input_paths: list[Path], sources_directory: Path) -> None:
    if output_path.suffix.lower() not in TABLE_SUFFIXES:
        raise UserError(f"--out must end in one of {', '.join(TABLE_SUFFIXES)}.")
    if is_within(output_path, input_paths):
        raise UserError(
            f"--out {output_path} would overwrite or alter an input. Choose another name."
        )
    if is_within(output_path, [sources_directory]):
        raise UserError(
            f"--out is in {sources_directory}, which contains sources. Choose another directory."
        )
    if is_output(output_path):
        raise UserError(f"--out {output_path} is an output of the pipeline. Choose another name.")
    if output_path.exists() and not is_predictions_file(output_path):
        raise UserError(
            f"--out {output_path} exists, and is not a predictions file as nodewise wrote it. "
            "Choose another name, or delete it yourself."
        )


def _get_file_version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _load_training_graph(model: "SavedModel") -> "PreparedDataset | None":
    """The prepared graph, if its files exist and it is the one that the model was trained on."""
    from nodewise.features.fingerprint import digest_nodes
    from nodewise.pipeline.graph_matching import has_training_labels
    from nodewise.pipeline.preprocess import PreparedDataset

    if not paths.PREPARED.is_dir():
        return None
    dataset = load_dataset(
        paths.PREPARED,
        with_schema=True,
        load_content=load_artifact,
        with_edge_details=model.schema.get("has_edge_details", False),
    )
    columns = load_feature_matrix(paths.PREPARED / FEATURES_FILE, load_artifact)
    is_training_graph = (
        dataset.schema == model.schema
        and digest_nodes(dataset) == model.nodes_digest
        and has_training_labels(model, dataset)
    )
    return PreparedDataset(dataset, columns) if is_training_graph else None
