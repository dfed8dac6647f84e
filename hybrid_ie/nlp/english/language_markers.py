"""Frequent function words that distinguish English from other languages in the Latin script."""

ENGLISH_MARKERS = frozenset(
    """the of and to is was were are that for with by from at it this has have had been his he she
    they said will not be which who after""".split()
)

NON_ENGLISH_MARKERS = frozenset(
    """de la el los las que y en un una por con del se fue le les des et est une dans pour au du qui
    der die das und ist ein eine von mit den nicht im wurde il di che è per della da do não em uma
    foi os het een van op och att är som på w z na się ve bir bu yang dan""".split()
)
"""From Spanish, French, German, Italian, Portuguese, Dutch, Swedish, Polish, Turkish and Malay."""

MARKERS_IN_NAMES = tuple("de del la las los el y van von di da du le".split())
"""Non-English words that also occur inside names in English text, as in "Juan de la Cruz"."""
