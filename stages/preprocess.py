"""Make the splits, encode the columns, clean the edges, and audit the data."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data.artifacts import write_json
    from nodewise.data.matrices import to_simple_graph
    from nodewise.evaluation.audit import audit_data
    from nodewise.pipeline.preprocess import describe_dataset, preprocess_dataset
    from nodewise.pipeline.storage import load_raw_dataset, save_dataset

    raw = load_raw_dataset()
    dataset, columns = prepared = preprocess_dataset(raw, params.preprocess, params.split)
    for message in dataset.schema.get("excluded_columns", {}).values():
        print(message)
    save_dataset(paths.PREPARED, dataset, columns)
    simple_graph = to_simple_graph(dataset.graph.adjacency)
    findings = audit_data(dataset, simple_graph, raw.graph.columns, columns)
    write_json(paths.DATA_AUDIT, {"findings": findings})
    counts = describe_dataset(prepared, simple_graph)
    write_json(paths.DATA_METRICS, counts)
    print(", ".join(f"{key} {counts[key]:,}" for key in ("edges", "train", "val", "test")))


if __name__ == "__main__":
    run_stage("preprocess", main)
