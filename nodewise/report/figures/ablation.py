"""Each factor's effect, with its interval."""

from matplotlib.figure import Figure

from nodewise.evaluation.formatting import format_metric_name
from nodewise.report.figures import style
from nodewise.report.results import Results

MAX_EFFECT_COUNT = 60
COLOR_BY_VERDICT = {"better": style.GREEN, "worse": style.ORANGE, "within noise": style.BLACK}


def draw_figure(results: Results) -> Figure:
    effects = results.ablation["effects"][:MAX_EFFECT_COUNT]
    figure = style.make_figure(8, 1.7 + 0.38 * len(effects))
    axes = figure.subplots()
    axes.axvline(0, color=style.GRAY)
    transform = axes.get_yaxis_transform()
    for index, effect in enumerate(effects):
        if effect["mean"] is None:
            axes.text(1, index, " undefined", va="center", transform=transform)
            continue
        color = COLOR_BY_VERDICT[effect["verdict"]]
        axes.plot([effect["low"], effect["high"]], [index] * 2, color=color, lw=2)
        axes.plot(effect["mean"], index, "o", color=color)
        annotation = f" {effect['mean']:+.3f}, {effect['verdict']}"
        axes.text(1, index, annotation, va="center", color=color, transform=transform)
    labels = [f"{each['factor']}: {each['against']} → {each['level']}" for each in effects]
    axes.set_yticks(range(len(effects)), labels)
    metric_name = format_metric_name(results.ablation["metric"])
    axes.set_ylim(len(effects) - 0.5, -0.5)
    axes.set_xlabel(f"change in test {metric_name}, with its 95% interval")
    axes.grid(axis="x")
    setting_count = len(results.ablation["rows"])
    style.set_figure_title(
        figure, f"Each change, averaged over the other factors of {setting_count} settings"
    )
    return figure
