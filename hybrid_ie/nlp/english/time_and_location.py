"""English words that attach a date or a place to an event."""

import re

CONTAINMENT_PREPOSITION = "in"
"""The preposition that precedes a bare month, a bare year or the name of a town."""

LOCATIVE_PREPOSITIONS = frozenset("in at near on outside inside across throughout around".split())

TIME_BOUND_PREPOSITIONS = frozenset("since until till before by from".split())
"""Prepositions whose date starts or ends a period, and is not when the event occurred."""

REGION_MODIFIER_REGEX = re.compile(r"(?:north|south|east|west)+ern|downtown", re.IGNORECASE)
"""Words that select a part of a place, and are not part of its name."""
