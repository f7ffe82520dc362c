"""The analyses that only regression has. `evaluation.task_modules` lists the entry points."""
