"""English words that decide whether a period ends a sentence."""

NON_FINAL_ABBREVIATIONS = frozenset(
    """mr mrs ms messrs dr prof gen col lt maj capt cpt sgt cpl pvt adm cmdr cdr brig supt det insp
    gov sen rep pres rev fr msgr hon sr sra jr st mt ft ave blvd rd vs approx dept univ
    jan feb apr aug sep sept oct nov dec""".split()
)
"""Abbreviations whose period is never treated as the end of a sentence."""

AMBIGUOUS_ABBREVIATIONS = frozenset("inc corp co ltd bros etc".split())
"""Abbreviations whose period ends a sentence only before one of SENTENCE_INITIAL_WORDS."""

SENTENCE_INITIAL_WORDS = frozenset(
    "the he she it they we this these those but however there".split()
)
"""Words that are rarely capitalized except at the start of a sentence."""
