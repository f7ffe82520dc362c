"""Score the ensemble, the model and the baselines, and write the predictions."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data.artifacts import read_json, write_csv, write_json
    from nodewise.data.ensemble_result import EnsembleResult
    from nodewise.data.history import History
    from nodewise.data.predictions import Predictions
    from nodewise.evaluation.formatting import format_results
    from nodewise.evaluation.prediction_tables import (
        make_embeddings_table,
        make_predictions_table,
        write_table,
    )
    from nodewise.pipeline.evaluate import compute_details, evaluate_methods, make_plot_tables
    from nodewise.pipeline.storage import load_dataset

    dataset, history = load_dataset(paths.PREPARED), History.load(paths.HISTORY)
    files = [paths.get_baseline_predictions_path(name) for name, _ in params.baselines]
    methods = [Predictions.load(file) for file in (paths.MODEL_PREDICTIONS, *files)]
    ensemble, settings = EnsembleResult.load(paths.ENSEMBLE_PREDICTIONS), params.evaluate
    data_findings = read_json(paths.DATA_AUDIT)["findings"]
    evaluation = evaluate_methods(dataset, ensemble, methods, data_findings, settings)
    details = compute_details(evaluation, history, settings.coverage)

    write_json(paths.SUMMARY, evaluation.summary, settings.decimals)
    write_json(paths.DETAILS, details, 6)
    write_json(paths.AUDIT, {"findings": evaluation.findings})
    for path, rows in make_plot_tables(dataset, details).items():
        write_csv(path, rows, settings.decimals)
    write_table(make_embeddings_table(dataset, history.embedding), paths.EMBEDDINGS)
    calibration = evaluation.ensemble.calibration
    table = make_predictions_table(dataset, ensemble.final_outputs, calibration, settings.coverage)
    write_table(table, paths.PREDICTIONS_TABLE)
    print(format_results())


if __name__ == "__main__":
    run_stage("evaluate", main)
