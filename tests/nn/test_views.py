import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.nn.views import make_views
from tests.helpers import make_irregular_dataset, prepare_data
from tests.nn.helpers import (
    assert_all_close,
    compute_with_gradients,
    make_random_network,
    make_trainer,
)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("layer_count", [1, 2, 4])
def test_receptive_field_gives_the_full_graph_logits_and_gradients(is_sparse, layer_count):
    params = Params(preprocess={"symmetric": False}, model={"layers": layer_count, "hidden": 9})
    data = prepare_data(make_irregular_dataset(1, 80, is_sparse)[0], params)
    trainer = make_trainer(data, params)
    network = make_random_network(trainer, data.dataset.task, seed=1, std=0.4)
    groups = [np.array([2, 9, 30, 79]), np.array([0, 9, 41, 50, 77])]
    for nodes, view in zip(groups, make_views(trainer.inputs, groups, trainer.device), strict=True):
        assert view.features[0].shape[0] < 60
        expected_logits = trainer.full_view.compute_logits(network)[nodes]
        assert_all_close(
            compute_with_gradients(view.compute_logits(network), network.parameters()),
            compute_with_gradients(expected_logits, network.parameters()),
        )
