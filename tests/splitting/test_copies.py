from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from nodewise import api
from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN
from nodewise.data.labels import NO_GROUP
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import Run
from nodewise.estimators.baselines import make_baseline
from nodewise.evaluation.audit import audit_data
from nodewise.evaluation.scoring import score_runs
from nodewise.io.arrays import build_numbered_dataset
from nodewise.pipeline.baselines import train_baseline
from nodewise.splitting.copies import find_groups
from tests.helpers import prepare_data, prepare_dataset

ENTITY_COUNT, COPY_COUNT = 300, 4
ENTITIES = np.tile(np.arange(ENTITY_COUNT), COPY_COUNT)


def make_columns(kind, row_count, seed=0):
    generator = np.random.default_rng(seed)

    def draw_integers(high):
        return generator.integers(high, size=row_count)

    def draw_categories(prefix, indices):
        return [f"{prefix}{index}" for index in indices]

    cities = draw_integers(40)
    words = np.array([a + b + c for a in "bcdfghkl" for b in "aeiou" for c in "mnprst"])
    return {
        "measurements": {f"m{i}": generator.normal(size=row_count).round(3) for i in range(3)},
        "profile": {
            "age": draw_integers(60),
            "visits": draw_integers(50),
            "city": draw_categories("c", cities),
        },
        "text": {"about": [" ".join(row) for row in generator.choice(words, (row_count, 8))]},
        "one_category": {"zip": draw_categories("z", draw_integers(200))},
        "coarse": {"age": draw_integers(60), "plan": draw_categories("p", draw_integers(3))},
        "dependent": {
            "city": draw_categories("c", cities),
            "state": draw_categories("s", cities // 2),
            "population": cities * 1000 + 17,
            "age": draw_integers(60),
        },
        "mostly_blank": {
            f"m{i}": np.where(np.arange(row_count) < 15, np.nan, generator.normal(size=row_count))
            for i in range(20)
        },
    }[kind]


def read_dataset(columns, rows=slice(None), **options):
    table = pd.DataFrame(columns)
    table["label"] = np.random.default_rng(1).choice(list("abc"), len(table))
    table = table.iloc[rows].reset_index(drop=True)
    return api.from_frames(table.assign(id=table.index), **options).read()[0]


def make_array_dataset(features):
    labels = np.arange(features.shape[0]) % 3
    return build_numbered_dataset(features, labels, np.zeros((2, 0), int))


def get_findings(dataset, features):
    adjacency = to_simple_graph(dataset.graph.adjacency)
    return {
        finding["kind"]: finding["message"]
        for finding in audit_data(dataset, adjacency, None, features.columns)
    }


def assert_same_partition(groups, expected):
    assert NO_GROUP not in groups
    assert len(set(groups)) == len(set(expected)) == len(set(zip(groups, expected, strict=True)))


@pytest.mark.parametrize("kind", ["measurements", "profile", "text"])
def test_copies_in_a_table_are_grouped(kind):
    columns = make_columns(kind, ENTITY_COUNT)
    expected = pd.DataFrame(columns).groupby(list(columns)).ngroup().to_numpy()[ENTITIES]
    assert_same_partition(find_groups(read_dataset(columns, ENTITIES)), expected)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_copies_in_a_feature_matrix_are_grouped_but_zero_rows_are_not(is_sparse):
    features = np.random.default_rng(0).normal(size=(ENTITY_COUNT, 200))
    features = sparse.csr_array(features > 1.2) if is_sparse else features
    dataset = make_array_dataset(features[ENTITIES] * (ENTITIES > 0)[:, None])
    groups = find_groups(dataset)
    assert set(groups[ENTITIES == 0]) == {NO_GROUP}
    assert_same_partition(groups[ENTITIES > 0], ENTITIES[ENTITIES > 0])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["one_category", "coarse", "profile", "dependent", "mostly_blank"])
def test_rows_that_are_equal_by_chance_are_not_grouped(kind, seed):
    columns = make_columns(kind, 1500, seed)
    assert pd.DataFrame(columns).duplicated().any()
    assert len(find_groups(read_dataset(columns))) == 0


def add_dates(columns):
    table = pd.DataFrame(columns)
    days = np.random.default_rng(2).integers(900, size=len(table))
    return table.assign(exported=np.datetime64("2020-01-01") + days)


def test_distinctive_copies_that_differ_in_a_date_are_grouped():
    measurements = np.random.default_rng(0).normal(size=(ENTITY_COUNT, 5)).round(3)
    columns = add_dates(pd.DataFrame(measurements[ENTITIES]).add_prefix("m"))
    assert_same_partition(find_groups(read_dataset(columns)), ENTITIES)


@pytest.mark.parametrize("names", [[], ["city"], ["city", "state", "population"]])
def test_rows_that_share_few_columns_and_differ_in_a_date_are_not_grouped(names):
    cities = pd.Series(ENTITIES)
    table = pd.DataFrame(
        {"city": "c" + cities.astype(str), "state": cities // 2, "population": cities * 7 + 3}
    )
    assert len(find_groups(read_dataset(add_dates(table[names])))) == 0


def test_source_groups_are_merged_through_copies():
    features = np.random.default_rng(0).normal(size=(60, 20))
    features[2] = features[1]
    source_groups = np.r_[0, 0, 1, 1, 2, 2, np.full(54, NO_GROUP)]
    groups = find_groups(replace(make_array_dataset(features), groups=source_groups))
    assert_same_partition(groups[:6], [0, 0, 0, 0, 1, 1])
    assert set(groups[6:]) == {NO_GROUP}


def test_random_labels_cannot_be_learned_from_copies():
    dataset, features = prepare_data(
        read_dataset(make_columns("measurements", ENTITY_COUNT), ENTITIES)
    )
    estimator = make_baseline("trees", Params().baselines.trees)
    trees = train_baseline(estimator, dataset, features, [Run(0, 0)])
    assert score_runs(dataset, trees)[0]["accuracy"] < 0.5
    findings = get_findings(dataset, features)
    assert "1,200 of 1,200 labelled nodes form 300 groups" in findings["groups"]
    assert "duplicates" not in findings


def test_source_split_that_separates_copies_is_kept_and_reported():
    dataset = read_dataset(make_columns("measurements", ENTITY_COUNT), ENTITIES)
    subsets = np.where(np.arange(len(dataset)) < ENTITY_COUNT, TEST, TRAIN)
    dataset, features = prepare_data(replace(dataset, splits=subsets[None]))
    assert dataset.get_nodes(TEST, 0).tolist() == list(range(ENTITY_COUNT))
    findings = get_findings(dataset, features)
    assert "separates groups: 300 of 300 test nodes" in findings["duplicates"]
    assert "groups" not in findings


def test_group_column_keeps_unequal_rows_of_entity_together():
    columns = make_columns("measurements", len(ENTITIES)) | {"household": ENTITIES}
    dataset = prepare_dataset(read_dataset(columns, group_column="household"))
    assert_same_partition(dataset.groups, ENTITIES)
    assert len(set(zip(ENTITIES, dataset.splits[0], strict=True))) == ENTITY_COUNT
