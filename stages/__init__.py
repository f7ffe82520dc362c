"""One script for each stage. Imports are inside `main`, so that invalid params fail fast."""
