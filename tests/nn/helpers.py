import torch

from nodewise.estimators import make_estimator


def make_trainer(data, params):
    """The trainer of the network that `params` selects, for a `PreparedData`."""
    dataset, features = data
    _, fitter = make_estimator(params).get_fit_input(dataset.graph, features, dataset.task)
    return fitter.get_trainer()


def make_random_network(trainer, task, seed, std):
    """A network in eval mode whose parameters are all normal, so that its biases matter too."""
    network = trainer.make_network(task, seed).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=std)
    return network


def compute_with_gradients(logits, parameters):
    """`logits`, followed by the gradients of a cross-entropy loss for each of `parameters`."""
    loss = torch.nn.functional.cross_entropy(logits, torch.arange(len(logits)) % 3)
    return [logits, *torch.autograd.grad(loss, list(parameters))]


def assert_all_close(actual_tensors, expected_tensors):
    for actual, expected in zip(actual_tensors, expected_tensors, strict=True):
        torch.testing.assert_close(actual, expected.to(actual.dtype), atol=1e-5, rtol=1e-5)
