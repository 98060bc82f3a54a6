"""Chinese, in simplified and traditional script."""
