"""English prepositions that features single out."""

INDICATOR_PREPOSITIONS = ("in", "at", "on", "with", "from", "to", "against", "for", "near")
"""The prepositions that each have an indicator column in a candidate's dense features."""
