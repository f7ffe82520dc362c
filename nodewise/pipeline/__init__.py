"""Each step as a function of values. Stages, the API and the CLI only call these."""
