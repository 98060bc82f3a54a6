"""`python -m novel2graph`."""

from novel2graph.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
