"""The English function words that have a fixed meaning in the pattern notation."""

from hybrid_ie.nlp.english.function_words import ARTICLES, BE_FORMS, PARTICLES

COPULA_SPELLINGS = ("was", "were", "is", "are")
"""The forms that a user may write where a pattern shape has "was"."""

RESERVED_WORDS = frozenset({*ARTICLES, "to", *BE_FORMS})
"""The words that the notation never reads as a noun, a verb or an adjective."""

NON_CONTENT_WORDS = RESERVED_WORDS | PARTICLES
"""The words that the generator never uses as a pattern's noun, verb or adjective."""

OPTIONAL_PATTERN_WORDS = frozenset({"was", "a"})
"""The words of a pattern id that a matching sentence may inflect or omit."""
