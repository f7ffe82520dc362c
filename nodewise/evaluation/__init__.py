"""One evaluation for every model and baseline. Only this package reads test labels to score.

The top-level modules score through `Task` and `Metric`. The analyses of one task are in the package
of its name, which `task_modules` imports.
"""
