"""The figures, and the report: one HTML page that needs no network."""
