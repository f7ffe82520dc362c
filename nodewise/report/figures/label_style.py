"""How the figures of nodes show labels. Each task has a module with these names.

select_hubs, make_node_colors, make_scatter_axes and add_legend.
"""

from types import ModuleType

from nodewise.data.dataset import Dataset
from nodewise.report.figures import class_style, value_style

STYLE_BY_TASK = {"classification": class_style, "regression": value_style}


def get_label_style(dataset: Dataset) -> ModuleType:
    return STYLE_BY_TASK[dataset.task.name]
