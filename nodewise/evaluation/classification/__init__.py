"""The analyses that only classification has. `evaluation.task_modules` lists the entry points."""
