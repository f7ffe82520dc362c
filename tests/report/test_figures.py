from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from matplotlib.text import Text

from nodewise.config.schema import Params
from nodewise.evaluation.formatting import format_results
from nodewise.pipeline.train import train_model
from nodewise.report.figures import embedding, network
from nodewise.report.figures.class_style import make_class_colors
from nodewise.report.figures.placeholder import write_placeholders
from nodewise.report.figures.render import FIGURE_MODULES, render_figures
from nodewise.report.page import render_report
from tests.evaluation.helpers import compute_data_metrics, replace_task, write_results
from tests.helpers import make_planted_dataset, prepare_data

SHORT_TRAINING = {"runs": {"count": 2}, "train": {"max_epochs": 5}}


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compute_results(data, params, baselines=()):
    trained = train_model(*data, params)
    return write_results(data.dataset, [trained.predictions, *baselines], trained.history, params)


def list_texts(module, results):
    return [text.get_text() for text in module.draw_figure(results).findobj(Text)]


@pytest.mark.parametrize(
    ("is_public", "mode", "is_shown"),
    [(False, "auto", False), (False, "always", True), (True, "auto", True), (True, "never", False)],
)
def test_ids_are_drawn_only_for_public_sources_or_on_request(is_public, mode, is_shown):
    raw_dataset = make_planted_dataset(30).replace_graph(ids=[f"secret{i}" for i in range(30)])
    data = prepare_data(replace(raw_dataset, is_public=is_public))
    results = compute_results(data, Params(**SHORT_TRAINING, plot={"node_ids": mode}))
    for module in (network, embedding):
        assert any("secret" in text for text in list_texts(module, results)) == is_shown


def test_many_classes_with_special_characters_are_rendered_as_text(tmp_path):
    names = tuple(f"$\\broken{{{i}$ <b>名" for i in range(45))
    data = prepare_data(replace_task(make_planted_dataset(450, class_count=45), output_names=names))
    plot = {"graph_nodes": 50, "embedding_nodes": 50, "dpi": 50}
    results = compute_results(data, Params(**SHORT_TRAINING, plot=plot))
    assert len({tuple(color) for color in make_class_colors(data.dataset)}) == 41
    figure_paths = render_figures(results, tmp_path)
    assert all(path.stat().st_size > 3000 for path in figure_paths)

    findings = [{"kind": "majority", "message": "<script>alert(1)</script>"}]
    params = Params(runs={"count": 2})
    html = render_report(results, figure_paths, compute_data_metrics(data), findings, params)
    page = BeautifulSoup(html, "html.parser")
    assert page.select_one(".verdict").text.startswith("The ensemble's test accuracy is")
    assert page.select_one(".warning").text == findings[0]["message"]
    assert not page.select("script, b, link, a")
    assert all(text in page.text for text in (names[0], findings[0]["message"], "runs.count"))
    assert [image["src"][:15] for image in page.select("img")] == ["data:image/png;"] * 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [("gcn", "last hidden layer"), ("hop_trees", "logits"), ("logreg", "predicted probabilities")],
)
def test_embedding_title_names_content_of_embedding(name, expected):
    params = Params(runs={"count": 1}, model={"name": name})
    results = compute_results(prepare_data(make_planted_dataset(30)), params)
    assert any(f"t-SNE of the {expected}\n" in text for text in list_texts(embedding, results))


@pytest.mark.parametrize("name", ["trees", "label_propagation", "majority"])
def test_model_without_epochs_gets_placeholders_and_report(tmp_path, name):
    data = prepare_data(make_planted_dataset(30))
    params = Params(runs={"count": 2}, model={"name": name}, plot={"dpi": 50})
    baseline = train_model(*data, params.with_values({"model.name": "majority"})).predictions
    results = compute_results(data, params, [baseline])
    assert ("reads no edges" in format_results()) == (name != "label_propagation")

    figure_paths = render_figures(results, tmp_path)
    rendered_names = {path.stem for path in figure_paths}
    assert "curves" not in rendered_names
    assert ("embedding" in rendered_names) == (name != "majority")
    write_placeholders(tmp_path, figure_paths)
    assert {path.stem for path in tmp_path.glob("*.png")} == set(FIGURE_MODULES)

    html = render_report(results, figure_paths, compute_data_metrics(data), [], params)
    assert f"{name} has no epochs" in html
    assert "hidden layer" not in html
