"""Classes of English verbs and nouns that change how a dependency tree is interpreted."""

REPORTING_VERBS = frozenset(
    """say tell report announce confirm state add claim deny condemn accuse blame charge declare
    learn reveal note warn issue""".split()
)
"""Verbs that report an event, so that their own time and location are not the event's."""

NEGATING_VERBS = frozenset("deny refuse fail avoid prevent foil thwart".split())
"""Verbs whose complement did not happen, as in "failed to explode"."""

PARTITIVE_NOUNS = frozenset(
    """group groups number dozen dozens hundreds thousands millions scores couple pair total series
    lot lots handful majority rest half amount amounts variety kind type kg kilos kilograms pounds
    tons grams""".split()
)
"""Nouns that only quantify the object of a following "of", as in "a group of men"."""
