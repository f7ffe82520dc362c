import pytest
import torch

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.nn.epochs import train_epochs
from tests.helpers import make_planted_dataset, prepare_data
from tests.nn.helpers import make_trainer


def test_epochs_equal_a_plain_torch_loop():
    params = Params(model={"dropout": 0})
    data = prepare_data(make_planted_dataset(600, mean_degree=2))
    trainer, task = make_trainer(data, params), data.dataset.task
    fold = data.dataset.get_fold(PRIMARY_SPLIT)
    training_data = trainer.get_training_data(fold)
    assert training_data.shares_stem
    network, reference = trainer.make_network(task, 1), trainer.make_network(task, 1)
    epochs = train_epochs(network, training_data, task, fold, params, replay=True)
    optimizer = torch.optim.Adam(reference.parameters(), 0.01, weight_decay=5e-4)

    def compute_loss(labels):
        logits = trainer.full_view.compute_logits(reference)[labels.node_indices]
        return torch.nn.functional.cross_entropy(logits, torch.tensor(labels.values).long())

    for _ in range(10):
        optimizer.zero_grad()
        (train_loss := compute_loss(fold.train)).backward()
        optimizer.step()
        expected = train_loss.item(), compute_loss(fold.val).item()
        assert next(epochs)[:2] == pytest.approx(expected, abs=1e-5)
