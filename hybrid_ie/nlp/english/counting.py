"""English words that affect what a numeral counts."""

SUBSET_PREPOSITIONS = ("including", "as", "among")
"""Prepositions whose object is part of a larger count: "ten staff, including two managers"."""

REMAINDER_PRONOUN = "others"
"""The pronoun that takes a numeral in place of a noun, as in "five others"."""
