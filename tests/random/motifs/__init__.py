"""A motif builds a few nodes on values that it picks, and returns the value or values that it ends
in. Most spell out the pattern of some passes, with room for a near miss."""

from builder import Unfit, Value

MOTIFS = []


def motif(weight=1):
    """Register a motif, to be drawn this many times as often as others."""

    def register(function):
        MOTIFS.extend([function] * weight)
        return function

    return register


def grow(g, count):
    """Add motifs to the current scope."""
    for _ in range(count * 4):
        try:
            results = g.choice(g.motifs)(g)
        except Unfit:
            continue
        g.scope.results += [results] if isinstance(results, Value) else results
        count -= 1
        if count == 0:
            return
