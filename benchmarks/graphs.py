"""The graphs that are timed."""

from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from nodewise.config.data import Synthetic
from nodewise.config.schema import Params
from nodewise.data.dataset import Dataset
from nodewise.data.features import Features
from nodewise.data.predictions import Predictions
from nodewise.evaluation.scoring import score_runs
from nodewise.io import load_source
from nodewise.io.synthetic import generate_block_model
from nodewise.pipeline.featurize import featurize_graph
from nodewise.pipeline.preprocess import preprocess_dataset
from nodewise.pipeline.train import train_model

SYNTHETIC_GRAPHS = {  # of the sizes of ogbn-arxiv and ogbn-products
    "large": Synthetic(nodes=170_000, degree=1170 / 85, features=128, classes=40, homophily=0.6),
    "huge": Synthetic(nodes=2_400_000, degree=50, features=100, classes=10),
}
SOURCE_DIRECTORIES = (Path("data/sources"), Path("benchmarks/sources"))


class BenchmarkData(NamedTuple):
    dataset: Dataset
    features: Features

    def train(self, params: Params) -> Predictions:
        """Train the model, without its progress lines."""
        with redirect_stdout(StringIO()):
            return train_model(*self, params).predictions

    def list_test_scores(self, predictions: Predictions) -> list[float]:
        metric_name = self.dataset.task.metric_name
        return [row[metric_name] for row in score_runs(self.dataset, predictions)]


def prepare_graph(name: str, params: Params | None = None) -> BenchmarkData:
    """The results of the stages up to featurize, for a source or a synthetic graph."""
    params = params or Params()
    if name in SYNTHETIC_GRAPHS:
        dataset = generate_block_model(SYNTHETIC_GRAPHS[name])
    else:
        dataset = load_source(next(d / name for d in SOURCE_DIRECTORIES if (d / name).is_dir()))
    dataset, columns = preprocess_dataset(dataset, params.preprocess, params.split)
    walks = params.walks if params.baselines.random_walk.enabled else None
    return BenchmarkData(dataset, featurize_graph(dataset.graph, columns, params.preprocess, walks))
