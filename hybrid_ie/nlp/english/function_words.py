"""Closed classes of English words: auxiliaries, pronouns, determiners and prepositions."""

BE_FORMS = frozenset("be am is are was were been being 's 're 'm".split())

PARTICLES = frozenset(
    "up down out off in on over away back around about through along apart aside forward".split()
)
"""The second words of phrasal verbs, such as "up" in "blow up"."""

SINGULAR_PRONOUNS = frozenset("he him his she her".split())
PLURAL_PRONOUNS = frozenset("they them their".split())
PERSONAL_PRONOUNS = SINGULAR_PRONOUNS | PLURAL_PRONOUNS
"""The third-person pronouns that can refer to people."""

INDEFINITE_PRONOUNS = frozenset(
    "none nobody nothing anyone anybody anything something everything everyone others".split()
)

ARTICLES = ("a", "an", "the")
INDEFINITE_ARTICLES = frozenset({"a", "an"})
INDEFINITE_DETERMINERS = INDEFINITE_ARTICLES | {"any"}

NEGATIVE_QUANTIFIERS = frozenset("no neither none nobody nothing".split())
"""Determiners and pronouns that make a noun phrase refer to nothing."""

FOCUS_ADVERBS = frozenset({"only", "just"})
"""Adverbs after which "not" does not negate the verb, as in "not only killed"."""

OBJECT_CONTROL_PREPOSITIONS = frozenset("of for with from".split())
"""Prepositions whose gerund has the verb's object as its subject: "accused X of killing"."""

EXAMPLE_PREPOSITIONS = frozenset({"including", "like"})
"""Prepositions that introduce examples of the preceding noun."""

NAME_PARTICLES = frozenset("de del la las los da di van von der bin al el -".split())
"""Lowercase tokens that occur inside personal names, as in "Juan de la Cruz"."""
