import torch

from nodewise.nn.objectives import compute_log_probabilities


def test_log_probabilities_of_short_rows_equal_log_softmax():
    logits = torch.randn(500, 3)
    torch.testing.assert_close(compute_log_probabilities(logits), logits.log_softmax(1))
