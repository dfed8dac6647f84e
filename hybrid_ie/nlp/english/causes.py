"""English words that name or introduce the cause of a sub-event."""

DEFAULT_COMPETING_CAUSES = tuple(
    """accident crash collision flood storm earthquake landslide avalanche wildfire drought
    disease virus cancer illness stampede""".split()
)
"""Accidents, disasters and diseases: the default of a scenario's `competing_causes`."""

DEFAULT_GENERIC_TERMS = ("crime", "violence", "death")
"""The default of a scenario's `generic_terms`. Stored scenarios that omit it depend on these."""

CAUSAL_PREPOSITIONS = frozenset("in by from of during after following when as amid".split())
"""Words whose object may be a cause, as in "closed after a flood"."""

GENERIC_EVENT_NOUNS = frozenset("incident event action act operation result".split())
"""Nouns that may stand for an event of any scenario, and so are never a competing cause."""
