"""The English words that separate the head of a noun phrase from what follows it."""

POSTMODIFIER_START_WORDS = frozenset("of in at from for with on to by near who that which".split())
"""Prepositions and relative pronouns, such as "of" in "mayor of Lima"."""
