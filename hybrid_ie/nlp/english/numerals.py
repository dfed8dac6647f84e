"""English number words and their values."""

_WORDS_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve
thirteen fourteen fifteen sixteen seventeen eighteen nineteen""".split()

TENS_WORDS = tuple("twenty thirty forty fifty sixty seventy eighty ninety".split())

NUMBER_WORD_VALUES = {
    **{word: value for value, word in enumerate(_WORDS_BELOW_TWENTY)},
    **{word: 10 * tens_digit for tens_digit, word in enumerate(TENS_WORDS, start=2)},
}

SCALE_WORD_VALUES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
}
"""Words that multiply the preceding number."""

NUMBER_CONNECTORS = frozenset({"and", "-"})
"""Tokens that may occur inside one number, as in "two hundred and twenty-one"."""
