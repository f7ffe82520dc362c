"""A perceptron on the engineered features and known labels, trained in small batches.

Its logits have a second term, from a small network that is applied to each class's own label
shares. All classes share that network, so a rare class gets what the common ones teach about how
far to trust the neighbours.

The learning rate decays to 0 over a fixed number of steps, so it reads no validation label.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.data.history import Curve
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.estimators.engineered import GRAPH_TAGS
from nodewise.estimators.feature_table import TableEstimator, TrainingTable
from nodewise.features.known_labels import split_label_features
from nodewise.nn.adam import Adam
from nodewise.nn.dropout import Dropout
from nodewise.nn.linear import Linear
from nodewise.nn.objectives import OBJECTIVES
from nodewise.nn.torch_settings import use_cpu_settings

HIDDEN_WIDTH, OUTPUT_SCALE = 128, 0.5
# Of the input and the hidden layer. Dropout shrinks a predicted number, but hardly changes a class.
DROPOUTS_BY_TASK = {"classification": (0.25, 0.5), "regression": (0.0, 0.125)}
LEARNING_RATE, WEIGHT_DECAY, WARMUP_STEP_COUNT = 0.003, 1.0, 5
SCORER_WIDTH, SCORER_LEARNING_RATE, SCORER_WEIGHT_DECAY = 16, 0.02, 0.05
MIN_SHARE = 1e-4
BATCH_SIZE, EPOCH_COUNT_BY_TASK = 256, {"classification": 15, "regression": 30}
MIN_STEP_COUNT, MAX_STEP_COUNT = 100, 4000
PREDICTED_LOGITS_PER_BATCH = 20_000


class ClassScorer(nn.Module):
    """A class's logit from its shares, its prior and the number of labelled neighbours."""

    def __init__(self, block_count: int, class_count: int) -> None:
        super().__init__()
        self.block_count, width = block_count, 2 * block_count + 2
        self.log_prior = nn.Buffer(torch.zeros(class_count))
        self.skip_weight = nn.Parameter(torch.zeros(width))
        self.input_layer = nn.Linear(width, SCORER_WIDTH)
        self.output_layer = nn.Linear(SCORER_WIDTH, 1, bias=False)

    def forward(self, rows: Tensor) -> Tensor:
        class_count = len(self.log_prior)
        arrays = split_label_features(rows.numpy(), self.block_count, class_count)
        log_counts, shares = map(torch.from_numpy, arrays)
        blocks = [
            (class_count * shares.clamp(MIN_SHARE)).log(),
            3 * (shares - 1 / class_count),
            self.log_prior.expand(len(rows), 1, class_count),
            (log_counts - 1)[:, None, None].expand(len(rows), 1, class_count),
        ]
        inputs = torch.cat(blocks, 1).mT.contiguous()  # rows by classes by inputs
        return (
            inputs @ self.skip_weight + self.output_layer(self.input_layer(inputs).relu())[..., 0]
        )


class Perceptron(nn.Module):
    def __init__(self, input_width: int, task: Task, share_block_count: int) -> None:
        super().__init__()
        output_width = task.output_width
        self.input_dropout, self.dropout = map(Dropout, DROPOUTS_BY_TASK[task.name])
        self.input_layer = Linear(input_width, HIDDEN_WIDTH)
        self.output_layer = Linear(HIDDEN_WIDTH, output_width)
        self.scorer = ClassScorer(share_block_count, output_width) if share_block_count else None

    def forward(self, rows: Tensor) -> Tensor:
        hidden = self.dropout(self.input_layer(self.input_dropout(rows)).relu())
        logits = OUTPUT_SCALE * self.output_layer(hidden)
        return logits + self.scorer(rows) if self.scorer else logits


class GraphMLPEstimator(TableEstimator):
    tags = GRAPH_TAGS

    def fit_weights(self, table: TrainingTable, task: Task, seed: int) -> tuple[State, Curve]:
        objective, rows = OBJECTIVES[task.loss_name], torch.from_numpy(table.train_rows)
        labels = torch.as_tensor(table.fold.train.values, dtype=objective.label_dtype)
        batch_count = math.ceil(len(rows) / BATCH_SIZE)
        step_count = EPOCH_COUNT_BY_TASK[task.name] * batch_count
        step_count = int(np.clip(step_count, MIN_STEP_COUNT, MAX_STEP_COUNT))
        with use_cpu_settings(1):
            torch.default_generator.manual_seed(seed)
            network = Perceptron(rows.shape[1], task, table.share_block_count)
            parameters = [*network.input_layer.parameters(), *network.output_layer.parameters()]
            optimizers = [Adam(parameters, LEARNING_RATE, WEIGHT_DECAY, "adamw")]
            if scorer := network.scorer:
                class_sizes = labels.bincount(minlength=task.output_width) + 1.0
                scorer.log_prior.copy_((class_sizes / class_sizes.mean()).log())
                optimizers.append(
                    Adam(scorer.parameters(), SCORER_LEARNING_RATE, SCORER_WEIGHT_DECAY, "adamw")
                )
            peak_rates = [optimizer.lr for optimizer in optimizers]
            for step in range(step_count):
                if not step % batch_count:
                    batches = torch.randperm(len(rows)).tensor_split(batch_count)
                batch = batches[step % batch_count]
                outputs = objective.transform(network(rows.index_select(0, batch)))
                objective.compute_loss(outputs, labels[batch]).backward()
                rate_factor = min((step + 1) / WARMUP_STEP_COUNT, 1 - step / step_count)
                with torch.no_grad():
                    for optimizer, peak_rate in zip(optimizers, peak_rates, strict=True):
                        optimizer.lr = peak_rate * rate_factor
                        optimizer.step()
        return {key: tensor.numpy() for key, tensor in network.state_dict().items()}, Curve()

    def compute_outputs(self, weights: State, rows: np.ndarray, task: Task) -> np.ndarray:
        share_block_count = max(len(weights.get("scorer.skip_weight", ())) // 2 - 1, 0)
        network = Perceptron(rows.shape[1], task, share_block_count).eval()
        network.load_state_dict({key: torch.tensor(array) for key, array in weights.items()})
        batches = torch.from_numpy(rows).split(1 + PREDICTED_LOGITS_PER_BATCH // task.output_width)
        with use_cpu_settings(1), torch.no_grad():
            logits = torch.cat([network(batch) for batch in batches])
            return OBJECTIVES[task.loss_name].activate(logits).numpy()
