"""`predict_files` with a saved model, for known nodes and for nodes added to the graph."""

import pandas as pd
import pytest

from nodewise.config.schema import Params
from nodewise.errors import UserError
from nodewise.evaluation.prediction_tables import make_predictions_table
from nodewise.pipeline.ensemble import FittedParts, assemble_ensemble
from nodewise.pipeline.predict import predict_files
from nodewise.pipeline.preprocess import PreparedDataset
from nodewise.pipeline.saved_model import SavedModel
from nodewise.pipeline.train import refit_model, train_model
from tests.helpers import prepare_data
from tests.tables import EDGES, HEADER, NODES, format_csv, make_node_rows, read_tables, write_file


def train_on_tables(directory, *tables):
    """The content of predictions.csv, and a function that predicts for other tables."""
    dataset, features = prepare_data(read_tables(directory, *tables))
    params = Params(runs={"count": 2}, train={"max_epochs": 40}, ensemble={"members": ["model"]})
    model_runs = refit_model(dataset, features, params, train_model(dataset, features, params))
    result, model = assemble_ensemble(
        dataset, features.columns, {}, FittedParts(model_runs), params.ensemble
    )
    model.save(directory / "model")
    training_graph = PreparedDataset(dataset, features.columns)

    def predict_tables(nodes, edges, **options):
        options["nodes"] = write_file(directory, "n.csv", nodes)
        options["edges"] = write_file(directory, "e.csv", edges)
        scores, _ = predict_files(
            SavedModel.load(directory / "model"), training_graph, options, 0.9
        )
        return scores.table.to_pandas()

    table = make_predictions_table(dataset, result.final_outputs, model.main.calibration, 0.9)
    return table.to_pandas(), predict_tables


def test_reordered_training_tables_give_same_predictions(tmp_path):
    expected, predict_tables = train_on_tables(tmp_path)
    reordered = format_csv([row[::-1] for row in (HEADER, *make_node_rows()[::-1])], ";")
    pd.testing.assert_frame_equal(predict_tables(reordered, EDGES), expected)


def test_new_node_with_unseen_category_attaches_to_training_graph(tmp_path):
    _, predict_tables = train_on_tables(tmp_path)
    header, row = HEADER[:-1], ["new", "950", "2025-01-02", "gold", "", "likes trail shoes"]
    new_edges = "new,n1\nn3,new\n"
    attached = predict_tables(format_csv([header, row]), "source,target\n" + new_edges)
    assert attached[["id", "split", "predicted", "flag"]].values.tolist() == [
        ["new", "new", "north", "new_category"]
    ]
    full_table = predict_tables(NODES + format_csv([[*row, ""]]), EDGES + new_edges)
    probability = full_table.query("id == 'new'").p_north.item()
    assert probability == pytest.approx(attached.p_north.item(), abs=2e-4)
    with pytest.raises(UserError, match="no column 'spend'"):
        predict_tables("id,plan\nnew,plus\n", "source,target\n")


def test_new_nodes_with_subset_of_known_nodes_are_rejected(tmp_path):
    _, predict_tables = train_on_tables(tmp_path)
    nodes = format_csv([HEADER, ["new", *make_node_rows()[0][1:]], make_node_rows()[5]])
    for edges in ("source,target\nnew,N1\nnew,n5\n", EDGES + "new,n1\n"):
        with pytest.raises(UserError, match=r"1 of the training graph's 24 nodes, such as 'n5'"):
            predict_tables(nodes, edges, unknown_nodes="drop")


def test_model_without_columns_scores_added_nodes_but_rejects_other_graph(tmp_path):
    nodes = format_csv([["id", "label"], *([f"n{i}", "xy"[i % 2]] for i in range(24))])
    _, predict_tables = train_on_tables(tmp_path, nodes)
    assert predict_tables("id\nnew\n", "source,target\nnew,n1\nnew,n3\n").predicted.item() == "y"
    other_edges = format_csv([["source", "target"], *([f"n{i}", f"n{i + 1}"] for i in range(23))])
    with pytest.raises(UserError, match="cannot score the unseen nodes"):
        predict_tables(nodes, other_edges)
