"""Base classes for estimators that read one scaled feature matrix."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.matrices import Matrix, concatenate_columns
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators.base import Estimator, Predictor, State, Tags
from nodewise.features.scaling import FeatureScaler

Input = TypeVar("Input")
FEATURE_KEYS = ("model.features", "model.walk_features")
SCALING_KEYS = ("scaling.centre", "scaling.spread")


class _CacheEntry(NamedTuple):
    graph: Graph
    features: Features
    is_fit_input: bool  # whether `scaling` was fitted on `features`
    scaling: FeatureScaler
    value: Any


class ScaledInputEstimator(Estimator, Generic[Input]):
    """Its matrix has the columns or, without any, the structure features, and optionally walks."""

    _cache: _CacheEntry | None = None

    @abstractmethod
    def build_input(
        self, graph: Graph, features: Features, matrix: Matrix, sizes: Sizes | None
    ) -> Input:
        """The input that all runs share.

        Args:
            graph: The prepared graph.
            features: Its unscaled features.
            matrix: The blocks of `list_feature_blocks`, concatenated and scaled.
            sizes: For memory estimates, or None if the input is only used for prediction.
        """

    def get_tags(self) -> Tags:
        if not self.params.model.walk_features:
            return self.tags
        return replace(self.tags, uses_edges=True, uses_walks=True, is_inductive=False)

    def get_param_keys(self) -> tuple[str, ...]:
        return (*FEATURE_KEYS, *self.param_keys)

    def list_feature_blocks(self, features: Features) -> list[Matrix]:
        walks = [features.walks] if self.params.model.walk_features else []
        return [features.columns.values, features.structure, *walks]

    def depends_on_edges(self, features: Features) -> bool:
        return self.get_tags().uses_edges or not features.columns.width

    def precompute(self, graph: Graph, features: Features, task: Task) -> None:
        self.get_fit_input(graph, features, task)

    def get_fit_input(
        self, graph: Graph, features: Features, task: Task
    ) -> tuple[FeatureScaler, Input]:
        """The scaling that is fitted on `features`, and the input. The latest is cached."""
        entry = self._find_cached(graph, features)
        if entry is None or not entry.is_fit_input:
            entry = self._fill_cache(
                graph, features, None, self.measure_sizes(graph, features, task)
            )
        return entry.scaling, entry.value

    def get_predict_input(self, graph: Graph, features: Features, scaling: FeatureScaler) -> Input:
        """The input for a predictor with `scaling`. The latest is cached."""
        entry = self._find_cached(graph, features)
        if entry is None or not entry.scaling.equals(scaling):
            entry = self._fill_cache(graph, features, scaling, None)
        return entry.value

    def split_state(self, state: State) -> tuple[FeatureScaler, State]:
        """The scaling in a `ScaledInputPredictor`'s state, and the rest of that state."""
        scaling = FeatureScaler(self.params.model.features, *(state[key] for key in SCALING_KEYS))
        return scaling, {key: array for key, array in state.items() if key not in SCALING_KEYS}

    def _find_cached(self, graph: Graph, features: Features) -> _CacheEntry | None:
        entry = self._cache
        return entry if entry and entry.graph is graph and entry.features is features else None

    def _fill_cache(
        self, graph: Graph, features: Features, scaling: FeatureScaler | None, sizes: Sizes | None
    ) -> _CacheEntry:
        self._cache = None  # frees the previous input before the next is allocated
        if self.get_tags().uses_walks and not features.walks.shape[1]:
            raise UserError(
                "model.walk_features needs the training graph's random-walk features, which are "
                "missing. Train the model again."
            )
        blocks = [block for block in self.list_feature_blocks(features) if block.shape[1]]
        is_columns = len(blocks) == 1 and blocks[0] is features.columns.values
        matrix = blocks[0] if is_columns else concatenate_columns(blocks)
        scaling = scaling or FeatureScaler.fit(matrix, self.params.model.features)
        value = self.build_input(graph, features, scaling(matrix), sizes)
        self._cache = _CacheEntry(graph, features, sizes is not None, scaling, value)
        return self._cache


class ScaledInputPredictor(Predictor, Generic[Input]):
    """`weights` holds every fitted array that is not in `scaling`."""

    estimator: ScaledInputEstimator[Input]

    def __init__(
        self,
        estimator: ScaledInputEstimator[Input],
        task: Task,
        scaling: FeatureScaler,
        weights: State,
    ) -> None:
        super().__init__(estimator, task)
        self.scaling, self.weights = scaling, weights

    def get_input(self, graph: Graph, features: Features) -> Input:
        return self.estimator.get_predict_input(graph, features, self.scaling)

    def get_state(self) -> State:
        arrays = self.scaling.centre, self.scaling.scale
        return dict(zip(SCALING_KEYS, arrays, strict=True)) | self.weights
