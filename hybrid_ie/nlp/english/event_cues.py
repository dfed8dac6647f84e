"""English words that show whether a clause reports a new event or one already mentioned."""

NEW_EVENT_MODIFIERS = frozenset("another separate second third unrelated".split())
"""Modifiers of a noun that introduces a new event, as in "another recall"."""

NEW_EVENT_ADVERBS = frozenset("separately elsewhere meanwhile".split())
"""Adverbs that introduce a new event at the start of a sentence."""

NEW_EVENT_PREPOSITION = "in"
"""The first word of a phrase such as "In a separate move"."""

NEWS_ITEM_NOUNS = frozenset("incident action operation case development".split())
"""Nouns by which a news report introduces an event of any type."""

DEFINITE_ARTICLE = "the"
DEFINITE_DETERMINERS = frozenset({DEFINITE_ARTICLE, "this", "that"})

PRESUPPOSING_PREPOSITIONS = ("after", "for")
"""Prepositions whose object is taken as a fact, as in "blamed for the closure"."""
