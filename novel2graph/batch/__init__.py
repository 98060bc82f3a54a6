"""Running the pipeline over any number of books: in this process, on all cores, or on a cluster."""
