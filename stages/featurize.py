"""Compute the features that come from the edges, once for all estimators."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data import artifacts
    from nodewise.data.graph import Graph
    from nodewise.data.matrices import make_empty_matrix
    from nodewise.features.engineering import fit_engineered_features
    from nodewise.pipeline import storage
    from nodewise.pipeline.featurize import featurize_graph

    # The ids come from data/raw, where they do not change with the split.
    ids = storage.load_dataset(paths.RAW, with_adjacency=False).graph.ids
    graph = storage.load_edges(paths.PREPARED, Graph(ids), with_edge_details=True)
    columns = storage.load_feature_matrix(paths.PREPARED / storage.FEATURES_FILE)
    # A file for each reader, so that enabling one does not rerun the other.
    needs_walks = {
        paths.BASELINE_WALKS: params.baselines.random_walk.enabled,
        paths.MODEL_WALKS: params.model.walk_features
        or True in params.ablate.grid.get("model.walk_features", []),
    }
    walks = params.walks if any(needs_walks.values()) else None
    features = featurize_graph(graph, columns, params.preprocess, walks)
    storage.save_matrix(paths.STRUCTURE_FEATURES, features.structure)
    storage.save_matrix(paths.NORMALIZED_ADJACENCY, features.normalized_adjacency)
    for path, is_needed in needs_walks.items():
        storage.save_matrix(path, features.walks if is_needed else make_empty_matrix())
    del features
    engineered, state = fit_engineered_features(graph, columns)
    storage.save_engineered_features(engineered)
    artifacts.save(paths.ENGINEERING_STATE, "engineering", **state)


if __name__ == "__main__":
    run_stage("featurize", main)
