"""Page layout, which turns a summary into marks, and the writers that turn marks into files."""
