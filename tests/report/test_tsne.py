import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from nodewise.report.figures import tsne


def test_gradient_matches_autograd_of_divergence():
    generator = np.random.default_rng(0)
    affinities = tsne.compute_affinities(generator.normal(size=(130, 5)), 20).astype(float)
    points = torch.tensor(generator.normal(size=(130, 2)), requires_grad=True)
    kernel = 1 / (1 + ((points[:, None] - points) ** 2).sum(2))
    (-torch.tensor(affinities) * (kernel / (kernel.sum() - 130)).log()).sum().backward()
    actual = tsne.compute_gradient(points.detach().numpy(), affinities, 1)
    assert np.allclose(actual, points.grad, atol=1e-8)


def test_affinities_have_requested_perplexity():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)  # on a circle, all rows are symmetric
    shares = 200 * tsne.compute_affinities(np.c_[np.cos(angles), np.sin(angles)], 20)[0]
    assert shares.sum() == pytest.approx(1, abs=1e-4)
    assert np.exp(-shares[shares > 0] @ np.log(shares[shares > 0])) == pytest.approx(20, abs=0.01)


def test_neighborhoods_are_preserved_as_by_scikit_learn():
    vectors = load_digits().data[:120]
    expected = trustworthiness(
        vectors, TSNE(max_iter=400, method="exact", random_state=0).fit_transform(vectors)
    )
    assert trustworthiness(vectors, tsne.project_to_plane(vectors, 0)) > expected - 0.01


@pytest.mark.parametrize("point_count", [2, 3, 120])
@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_two_repeated_vectors_give_two_finite_clusters(point_count, scale):
    groups = np.arange(point_count) % 2
    points = tsne.project_to_plane(scale * np.eye(2, 4, dtype=np.float32)[groups], 0)
    distances = np.linalg.norm(points - points[0], axis=1)
    assert distances[groups == 0].max() < distances[groups == 1].min()
