"""The display names and explanations of the network measures."""

_MEASURES = {
    "nodes": ("Characters", "Everyone in the cast."),
    "edges": ("Ties", "Pairs who meet."),
    "mean_degree": ("Mean degree", "How many people a character meets."),
    "weighted_degree": ("Weighted degree", "The mean weight of all a character's ties."),
    "diameter": ("Diameter", "The longest shortest path."),
    "density": ("Density", "The share of pairs who meet."),
    "modularity": ("Modularity", "How cleanly the cast falls into communities."),
    "communities": ("Communities", "Louvain's groups, among those with a tie."),
    "components": ("Components", "Parts with no tie between them."),
    "isolates": ("Isolates", "Characters with no tie."),
    "clustering": ("Clustering", "How often two of a character's contacts meet."),
    "path_length": ("Path length", "The mean steps between connected people."),
    "deepest_core": ("Deepest core", "The most ties that all of some group have in it."),
    "degree_exponent": ("Degree exponent", "How steeply high degrees grow rare."),
    "degree_fit_r2": ("R² of the degree fit", "How straight the log-log plot is."),
    "random_clustering": ("Clustering at random", "With the ties shuffled."),
    "random_path_length": ("Path length at random", "With the ties shuffled."),
    "small_world": ("Small-world σ", "Clustering over path length, against chance."),
}
MEASURE_NAMES = {measure: name for measure, (name, _) in _MEASURES.items()}
MEASURE_NOTES = {measure: note for measure, (_, note) in _MEASURES.items()}


def format_number(value: float | None) -> str:
    """Return `value` to three significant digits, or as an integer from 100: 0.197, 12.0, 1,204."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 99.95 else f"{value:#.3g}"
