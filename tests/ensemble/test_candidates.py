from itertools import product

import pytest

from nodewise.config.ensemble import EnsembleSettings
from nodewise.config.schema import Params
from nodewise.ensemble.candidates import (
    Workload,
    list_affordable,
    list_candidates,
    select_candidates,
)
from nodewise.estimators import get_effective_settings
from tests.helpers import make_planted_dataset, prepare_data

FIT_COUNT = 6  # five folds and the refit
NODE_COUNTS = (240, 2400, 24_000, 240_000, 2_400_000)


def make_workload(node_count, degree=50, class_count=10, column_count=100, training_share=0.5):
    return Workload(
        nodes=node_count,
        edges=node_count * degree,
        classes=class_count,
        training_nodes=int(node_count * training_share),
        columns=column_count,
        column_entries=node_count * column_count,
        engineered_width=3 * min(column_count, 128) + 40,
        two_hop_paths=node_count * degree**2,
    )


def test_larger_graphs_get_cheaper_members():
    workloads = [make_workload(node_count) for node_count in NODE_COUNTS]
    selections = [list_affordable(size, FIT_COUNT) for size in workloads]
    applicable = [each for each in list_candidates(workloads[0]) if each.is_applicable]
    assert selections[0] == applicable
    assert len(selections[-1]) < len(applicable) / 2
    work_per_node = [
        sum(each.work for each in selection) / size.nodes
        for size, selection in zip(workloads, selections, strict=True)
    ]
    assert work_per_node == sorted(work_per_node, reverse=True)


def test_at_least_one_applicable_member_is_selected():
    for sizes in product(NODE_COUNTS, (0, 2, 1000), (2, 1000), (0, 3, 20_000), (0.01, 0.5)):
        size = make_workload(*sizes)
        selection = list_affordable(size, FIT_COUNT)
        assert selection, size
        assert all(each.is_applicable for each in selection), size


@pytest.mark.parametrize("node_count", NODE_COUNTS)
def test_each_candidate_reads_all_of_its_settings(node_count):
    for candidate in list_candidates(make_workload(node_count)):
        params = Params().with_values({"model.name": candidate.name, **candidate.settings})
        assert candidate.settings.items() <= get_effective_settings(params).items()


def test_named_members_are_added_to_the_automatic_ones():
    data = prepare_data(make_planted_dataset(30)).with_engineered()
    automatic = select_candidates(*data, EnsembleSettings())
    extended = select_candidates(*data, EnsembleSettings(members=["auto", "majority", "model"]))
    assert extended.keys() == {"majority", *automatic}
