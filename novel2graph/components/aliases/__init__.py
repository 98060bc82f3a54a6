"""Entity resolution: cluster the surface forms of a book into characters."""
