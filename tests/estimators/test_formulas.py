"""Each model's logits and gradients against its equation on dense matrices, and against PyG."""

import math
from functools import partial

import networkx as nx
import numpy as np
import pytest
import torch
from torch.func import functional_call
from torch.linalg import matrix_power
from torch.nn import functional
from torch_geometric import nn as pyg

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.matrices import to_dense
from nodewise.estimators import make_estimator
from nodewise.nn.blocks import RowSelector
from nodewise.nn.objectives import OBJECTIVES
from tests.helpers import make_irregular_dataset, prepare_data
from tests.nn.helpers import (
    assert_all_close,
    compute_with_gradients,
    make_random_network,
    make_trainer,
)

NODE_COUNT = 60
IDENTITY = torch.eye(NODE_COUNT)

pytestmark = pytest.mark.parametrize("is_sparse", [False, True])


class GraphCase:
    """An undirected, unweighted graph with self loops and isolated nodes, as dense tensors."""

    def __init__(self, name, is_sparse, **settings):
        self.params = Params(
            model={"name": name, "hidden": 16, **settings}, preprocess={"edge_weights": False}
        )
        self.data = prepare_data(make_irregular_dataset(5, NODE_COUNT, is_sparse)[0], self.params)
        self.task = self.data.dataset.task
        self.x = torch.tensor(to_dense(self.data.features.columns.values))
        self.adjacency = torch.tensor(to_dense(self.data.dataset.graph.adjacency))
        self.loopless_adjacency = self.adjacency * (1 - IDENTITY)
        self.a_hat = normalize_symmetric(self.loopless_adjacency + IDENTITY)
        self.edge_index = self.adjacency.t().nonzero().t()


class NetworkCase(GraphCase):
    """The network `name` on that graph, with random `weights`."""

    def __init__(self, name, is_sparse, **settings):
        super().__init__(name, is_sparse, **settings)
        self.trainer = make_trainer(self.data, self.params)
        self.network = make_random_network(self.trainer, self.task, seed=0, std=0.3)
        self.weights = dict(self.network.named_parameters())

    def apply_linear(self, name, h):
        return h @ self.weights[f"{name}.weight"] + self.weights.get(f"{name}.bias", 0)

    def apply_perceptron(self, x):
        return self.apply_linear("layers.1", self.apply_linear("layers.0", x).relu())

    def apply_two_layers(self, apply_layer, activation=torch.relu):
        """`apply_layer(name, h)` computes the layer whose weights have the prefix `name`."""
        return apply_layer("layers.1", activation(apply_layer("layers.0", self.x)))

    def assert_logits_and_gradients(self, expected):
        actual = self.trainer.full_view.compute_logits(self.network)
        torch.testing.assert_close(actual, expected, atol=2e-5, rtol=1e-4)
        parameters, output_gradient = list(self.weights.values()), torch.randn(NODE_COUNT, 3)
        gradients = (
            torch.autograd.grad(y, parameters, output_gradient) for y in (actual, expected)
        )
        torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def normalize_symmetric(adjacency):
    scale = adjacency.sum(1).clamp(min=1) ** -0.5
    return scale[:, None] * adjacency * scale


def normalize_rows(adjacency):
    return adjacency / adjacency.sum(1, keepdim=True).clamp(min=1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layer_count", [1, 2, 4])
def test_gcn_on_a_directed_weighted_graph(is_sparse, seed, layer_count):
    raw_dataset, edges, raw_weights = make_irregular_dataset(seed, NODE_COUNT, is_sparse)
    params = Params(preprocess={"symmetric": False}, model={"layers": layer_count, "hidden": 9})
    data = prepare_data(raw_dataset, params)
    trainer = make_trainer(data, params)
    network = make_random_network(trainer, data.dataset.task, seed, std=0.4)
    parameters = list(network.parameters())
    actual = compute_with_gradients(trainer.full_view.compute_logits(network), parameters)
    x, edge_index = torch.tensor(to_dense(data.features.columns.values)), torch.tensor(edges)
    edge_weight = torch.tensor(raw_weights / np.float32(data.dataset.schema["weight_unit"]))
    layers = list(zip(parameters[::2], parameters[1::2], strict=True))

    adjacency = torch.zeros(NODE_COUNT, NODE_COUNT, dtype=torch.float64)
    adjacency[edges[1], edges[0]] = edge_weight.double()
    adjacency += torch.diag(adjacency.diagonal() == 0)
    a_hat = adjacency / torch.outer(adjacency.sum(1), adjacency.sum(1)).sqrt()
    h = x.double()
    for index, (weight, bias) in enumerate(layers):
        h = a_hat @ (h.relu() if index else h) @ weight.double() + bias
    assert_all_close(actual, compute_with_gradients(h, parameters))

    h = x
    for index, (weight, bias) in enumerate(layers):
        pyg_weights = {"lin.weight": weight.t(), "bias": bias}
        arguments = h.relu() if index else h, edge_index, edge_weight
        h = functional_call(pyg.GCNConv(*weight.shape), pyg_weights, arguments)
    assert_all_close(actual, compute_with_gradients(h, parameters))


def test_residual_gcn(is_sparse):
    case = NetworkCase("gcn", is_sparse, gcn={"skip": True, "norm": "layer", "linear_head": True})
    h = case.x
    for index in range(2):
        root_term = case.apply_linear(f"layers.{index}.root", h)
        h = case.apply_linear(f"layers.{index}.linear", case.a_hat @ h) + root_term
        norm_weights = (case.weights[f"norms.{index}.{key}"] for key in ("weight", "bias"))
        h = functional.layer_norm(h, [16], *norm_weights).relu()
    case.assert_logits_and_gradients(case.apply_linear("linear_head", h))


def apply_sage_formula(case, name, h):
    neighbor_term = case.apply_linear(f"{name}.linear", normalize_rows(case.adjacency) @ h)
    return neighbor_term + case.apply_linear(f"{name}.root", h)


def test_sage(is_sparse):
    case = NetworkCase("sage", is_sparse)

    def apply_pyg_layer(name, h):
        weight = case.weights[f"{name}.linear.weight"]
        pyg_weights = {
            "lin_l.weight": weight.t(),
            "lin_l.bias": case.weights[f"{name}.linear.bias"],
            "lin_r.weight": case.weights[f"{name}.root.weight"].t(),
        }
        return functional_call(pyg.SAGEConv(*weight.shape), pyg_weights, (h, case.edge_index))

    for apply_layer in (partial(apply_sage_formula, case), apply_pyg_layer):
        case.assert_logits_and_gradients(case.apply_two_layers(apply_layer))


def test_sage_skip_adds_the_input_between_layers_of_equal_width(is_sparse):
    case = NetworkCase("sage", is_sparse, layers=3, sage={"skip": True})
    h = apply_sage_formula(case, "layers.0", case.x).relu()
    h = (apply_sage_formula(case, "layers.1", h) + h).relu()
    case.assert_logits_and_gradients(apply_sage_formula(case, "layers.2", h))


def test_gat(is_sparse):
    case = NetworkCase("gat", is_sparse, gat={"heads": 4})

    def get_layer_weights(name):
        keys = "linear.weight", "source_attention", "target_attention", "bias"
        return (case.weights[f"{name}.{key}"] for key in keys)

    def apply_formula(name, h):
        weight, source_attention, target_attention, bias = get_layer_weights(name)
        head_inputs, head_outputs = (h @ weight).chunk(len(source_attention), 1), []
        for z, a, b in zip(head_inputs, source_attention, target_attention, strict=True):
            scores = functional.leaky_relu((z @ b)[:, None] + z @ a, 0.2)
            scores = scores.masked_fill(case.adjacency + IDENTITY == 0, -math.inf)
            head_outputs.append(scores.softmax(1) @ z)
        return torch.cat(head_outputs, 1) + bias

    def apply_pyg_layer(name, h):
        weight, source_attention, target_attention, bias = get_layer_weights(name)
        pyg_weights = {
            "lin.weight": weight.t(),
            "att_src": source_attention[None],
            "att_dst": target_attention[None],
            "bias": bias,
        }
        head_count, head_width = source_attention.shape
        layer = pyg.GATConv(len(weight), head_width, head_count)
        return functional_call(layer, pyg_weights, (h, case.edge_index))

    for apply_layer in (apply_formula, apply_pyg_layer):
        case.assert_logits_and_gradients(case.apply_two_layers(apply_layer, functional.elu))


def test_mlp(is_sparse):
    case = NetworkCase("mlp", is_sparse)
    case.assert_logits_and_gradients(case.apply_perceptron(case.x))


def test_sgc(is_sparse):
    case = NetworkCase("sgc", is_sparse, layers=3)
    weight, bias = case.weights["linear.weight"], case.weights["bias"]
    case.assert_logits_and_gradients(matrix_power(case.a_hat, 3) @ case.x @ weight + bias)
    layer = pyg.SGConv(*weight.shape, K=3)
    pyg_weights = {"lin.weight": weight.t(), "lin.bias": bias}
    case.assert_logits_and_gradients(functional_call(layer, pyg_weights, (case.x, case.edge_index)))


@pytest.mark.parametrize("order", [1, 3])
def test_cheb(is_sparse, order):
    case = NetworkCase("cheb", is_sparse, cheb={"order": order})
    shifted_laplacian = -normalize_symmetric(case.loopless_adjacency).double()
    eigenvalues, eigenvectors = torch.linalg.eigh(shifted_laplacian)
    polynomials = [
        (eigenvectors * torch.cos(k * eigenvalues.clamp(-1, 1).acos()) @ eigenvectors.t()).float()
        for k in range(order + 1)
    ]

    def apply_formula(name, h):
        return sum(
            case.apply_linear(f"{name}.terms.{k}", polynomial @ h)
            for k, polynomial in enumerate(polynomials)
        )

    def apply_pyg_layer(name, h):
        pyg_weights = {"bias": case.weights[f"{name}.terms.0.bias"]}
        for k in range(order + 1):
            pyg_weights[f"lins.{k}.weight"] = case.weights[f"{name}.terms.{k}.weight"].t()
        layer = pyg.ChebConv(h.shape[1], len(pyg_weights["bias"]), order + 1)
        keywords = {"lambda_max": torch.tensor(2.0)}
        return functional_call(layer, pyg_weights, (h, case.edge_index), keywords)

    for apply_layer in (apply_formula, apply_pyg_layer):
        case.assert_logits_and_gradients(case.apply_two_layers(apply_layer))


def test_appnp(is_sparse):
    case = NetworkCase("appnp", is_sparse, appnp={"hops": 4, "alpha": 0.2})
    teleport_terms = sum(0.2 * 0.8**k * matrix_power(case.a_hat, k) for k in range(4))
    pagerank = 0.8**4 * matrix_power(case.a_hat, 4) + teleport_terms
    case.assert_logits_and_gradients(pagerank @ case.apply_perceptron(case.x))
    layer = pyg.APPNP(4, 0.2)
    case.assert_logits_and_gradients(layer(case.apply_perceptron(case.x), case.edge_index))


def test_gprgnn(is_sparse):
    case = NetworkCase("gprgnn", is_sparse, gprgnn={"hops": 4, "alpha": 0.5})
    gammas = case.weights["gamma"]
    polynomial = sum(gamma * matrix_power(case.a_hat, k) for k, gamma in enumerate(gammas))
    case.assert_logits_and_gradients(polynomial @ case.apply_perceptron(case.x))
    initial_gammas = case.trainer.make_network(case.task, 0).gamma
    assert initial_gammas.tolist() == [0.5, 0.25, 0.125, 0.0625, 0.0625]


def test_mixhop(is_sparse):
    case = NetworkCase("mixhop", is_sparse)

    def apply_formula(name, h):
        terms = [
            case.apply_linear(f"{name}.terms.{k}", matrix_power(case.a_hat, k) @ h)
            for k in range(3)
        ]
        return torch.cat(terms, 1) + case.weights[f"{name}.bias"]

    def apply_pyg_layer(name, h):
        pyg_weights = {"bias": case.weights[f"{name}.bias"]}
        for k in range(3):
            pyg_weights[f"lins.{k}.weight"] = case.weights[f"{name}.terms.{k}.weight"].t()
        layer = pyg.MixHopConv(h.shape[1], len(pyg_weights["bias"]) // 3)
        return functional_call(layer, pyg_weights, (h, case.edge_index))

    for apply_layer in (apply_formula, apply_pyg_layer):
        h = case.apply_two_layers(apply_layer)
        case.assert_logits_and_gradients(case.apply_linear("output_layer", h))


def test_gcnii(is_sparse):
    case = NetworkCase("gcnii", is_sparse, layers=3, gcnii={"alpha": 0.3, "strength": 1.5})

    def apply_formula(layer_number, weight, h, initial_h):
        support, beta = 0.7 * case.a_hat @ h + 0.3 * initial_h, math.log(1.5 / layer_number + 1)
        return (1 - beta) * support + beta * support @ weight

    def apply_pyg_layer(layer_number, weight, h, initial_h):
        layer = pyg.GCN2Conv(16, 0.3, 1.5, layer_number)
        return functional_call(layer, {"weight1": weight}, (h, initial_h, case.edge_index))

    for apply_layer in (apply_formula, apply_pyg_layer):
        h = initial_h = case.apply_linear("input_layer", case.x).relu()
        for layer_number, weight in enumerate(case.weights["layer_weights"], 1):
            h = apply_layer(layer_number, weight, h, initial_h).relu()
        case.assert_logits_and_gradients(case.apply_linear("output_layer", h))


def test_h2gcn(is_sparse):
    case = NetworkCase("h2gcn", is_sparse)
    graph = nx.from_numpy_array(case.loopless_adjacency.numpy())
    distances = torch.tensor(nx.floyd_warshall_numpy(graph))
    adjacencies = [normalize_symmetric((distances == distance).float()) for distance in (1, 2)]
    representations = [case.apply_linear("input_layer", case.x).relu()]
    for _ in range(2):
        representations.append(torch.cat([a @ representations[-1] for a in adjacencies], 1))
    logits = case.apply_linear("output_layer", torch.cat(representations, 1))
    case.assert_logits_and_gradients(logits)


def test_linkx(is_sparse):
    case = NetworkCase("linkx", is_sparse)
    weights = case.weights
    h_x = case.apply_linear("feature_embedding", case.x)
    h_a = case.apply_linear("adjacency_embedding", case.adjacency)
    h = (case.apply_linear("mixing_layer", torch.cat([h_x, h_a], 1)) + h_x + h_a).relu()
    h = case.apply_linear("layers.0", h).relu()
    h = h / math.sqrt(1 + 1e-5) * weights["norms.0.weight"] + weights["norms.0.bias"]
    case.assert_logits_and_gradients(case.apply_linear("output_layer", h))

    pyg_weights = {}
    for key in ("weight", "bias"):
        pyg_weights[f"edge_lin.{key}"] = weights[f"adjacency_embedding.{key}"]
        pyg_weights[f"final_mlp.norms.0.module.{key}"] = weights[f"norms.0.{key}"]
    for pyg_name, name in (
        ("node_mlp.lins.0", "feature_embedding"),
        ("final_mlp.lins.0", "layers.0"),
        ("final_mlp.lins.1", "output_layer"),
    ):
        pyg_weights[f"{pyg_name}.weight"] = weights[f"{name}.weight"].t()
        pyg_weights[f"{pyg_name}.bias"] = weights[f"{name}.bias"]
    halves = weights["mixing_layer.weight"].chunk(2)
    for pyg_name, half in zip(("cat_lin2", "cat_lin1"), halves, strict=True):
        pyg_weights[f"{pyg_name}.weight"] = half.t()
        pyg_weights[f"{pyg_name}.bias"] = weights["mixing_layer.bias"] / 2
    model = pyg.LINKX(NODE_COUNT, case.x.shape[1], 16, 3, 2).eval()
    case.assert_logits_and_gradients(functional_call(model, pyg_weights, (case.x, case.edge_index)))


def test_fsgnn(is_sparse):
    case = NetworkCase("fsgnn", is_sparse)
    adjacencies = normalize_symmetric(case.loopless_adjacency), case.a_hat
    operators = [IDENTITY, *(matrix_power(a, k) for a in adjacencies for k in (1, 2, 3))]
    gates, biases, branches = case.weights["gates"].softmax(0), case.weights["biases"], []
    for index, (operator, gate, bias) in enumerate(zip(operators, gates, biases, strict=True)):
        h = case.apply_linear(f"projections.{index}", operator @ case.x) + bias
        branches.append(gate * functional.normalize(h))
    logits = case.apply_linear("output_layer", torch.cat(branches, 1).relu())
    case.assert_logits_and_gradients(logits)


def test_grand_logits_and_loss(is_sparse):
    settings = {"hops": 3, "views": 4, "consistency": 0.7, "temperature": 0.3}
    case = NetworkCase("grand", is_sparse, grand=settings)
    hop_mean = sum(matrix_power(case.a_hat, k) for k in range(4)) @ (0.5 * case.x) / 4
    case.assert_logits_and_gradients(case.apply_perceptron(hop_mean))

    logits = case.trainer.full_view.compute_head(case.network.train())
    views, labels = logits.unbind(1), torch.tensor([2, 0, 1])
    assert not torch.equal(views[0], views[3])
    sharpened = (sum(view.softmax(1) for view in views) / 4) ** (1 / 0.3)
    sharpened = sharpened / sharpened.sum(1, keepdim=True)
    view_losses = [
        functional.cross_entropy(view[:3], labels)
        + 0.7 * ((view.softmax(1) - sharpened) ** 2).sum() / NODE_COUNT
        for view in views
    ]
    select_labelled, objective = RowSelector(torch.arange(3)), OBJECTIVES[case.task.loss_name]
    actual_loss = case.network.compute_loss(logits, select_labelled, labels, objective)
    torch.testing.assert_close(actual_loss, sum(view_losses) / 4)


def compute_label_sage_logits(case, labels):
    def normalize_layer(index, h):
        weight, bias = (case.weights[f"norms.{index}.{key}"] for key in ("weight", "bias"))
        return functional.layer_norm(h, [16], weight, bias)

    one_hot = torch.zeros(NODE_COUNT, 3)
    one_hot[labels.node_indices, labels.values] = 1
    h = case.apply_linear("input_layer", case.x) + one_hot @ case.weights["label_embedding"]
    for index in range(2):
        z = normalize_layer(index, h)
        means = normalize_rows(case.loopless_adjacency) @ z
        neighbor_term = case.apply_linear(f"layers.{index}.linear", means)
        h = h + (neighbor_term + case.apply_linear(f"layers.{index}.root", z)).relu()
    return case.apply_linear("output_layer", normalize_layer(2, h))


def test_label_sage_logits_and_loss(is_sparse):
    case = NetworkCase("label_sage", is_sparse, dropout=0)
    train = case.data.dataset.get_fold(PRIMARY_SPLIT).train
    case.network.set_known_labels(train)
    case.assert_logits_and_gradients(compute_label_sage_logits(case, train))

    # A training step's loss covers exactly the nodes whose labels its logits have not read.
    logits = case.trainer.full_view.compute_head(case.network.train())
    is_hidden = np.isin(np.arange(len(train)), case.network.hidden_rows)
    assert 0 < is_hidden.sum() < len(train)
    hidden, expected = (
        train.select(is_hidden),
        compute_label_sage_logits(case, train.select(~is_hidden)),
    )
    select_labelled = RowSelector(torch.tensor(train.node_indices))
    actual_loss = case.network.compute_loss(
        logits, select_labelled, torch.tensor(train.values).long(), OBJECTIVES[case.task.loss_name]
    )
    expected_loss = functional.cross_entropy(
        expected[hidden.node_indices], torch.tensor(hidden.values).long()
    )
    torch.testing.assert_close(actual_loss, expected_loss)


def test_hop_trees_reads_features_degree_and_their_neighbor_means(is_sparse):
    case = GraphCase("hop_trees", is_sparse)
    columns = torch.cat([case.x, case.loopless_adjacency.sum(1, keepdim=True)], 1)
    hops = [matrix_power(normalize_rows(case.loopless_adjacency), k) @ columns for k in range(3)]
    graph, features = case.data.dataset.graph, case.data.features
    _, actual = make_estimator(case.params).get_fit_input(graph, features, case.task)
    assert np.allclose(to_dense(actual), torch.cat(hops, 1), atol=1e-5)
