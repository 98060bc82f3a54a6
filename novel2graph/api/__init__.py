"""The Python API: `summarise`, `analyse` and their results."""
