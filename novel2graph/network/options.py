"""Options of a network analysis. Importing this module loads no numerical library."""

from dataclasses import dataclass

from novel2graph.errors import UsageError

MAX_MAIN_CAST = 200


@dataclass(frozen=True)
class AnalysisOptions:
    """Analysis parameters. `min_mentions` and `min_tie` filter the graph before measurement.

    `main_cast` characters are clustered into `groups` groups; None maximises modularity.
    """

    min_mentions: int = 0
    min_tie: float = 0
    main_cast: int = 30
    groups: int | None = None

    def __post_init__(self) -> None:
        if not (self.min_mentions >= 0 and 0 <= self.min_tie < float("inf")):
            raise UsageError("--min-mentions and --min-tie are thresholds. Give 0 or more.")
        if not 2 <= self.main_cast <= MAX_MAIN_CAST:
            raise UsageError(f"--main-cast {self.main_cast}: give 2 to {MAX_MAIN_CAST}.")
        if self.groups is not None and not 1 <= self.groups <= self.main_cast:
            raise UsageError(
                f"--groups {self.groups}: give 1 to {self.main_cast}, or raise --main-cast."
            )
