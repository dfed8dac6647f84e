"""English month names and weekday names, and regular expressions for dates."""

MONTH_NAMES = tuple(
    """january february march april may june july august september october november
    december""".split()
)
MONTH_ABBREVIATION_LENGTH = 3
MONTH_ABBREVIATIONS = tuple(name[:MONTH_ABBREVIATION_LENGTH] for name in MONTH_NAMES)

WEEKDAY_NAMES = tuple("monday tuesday wednesday thursday friday saturday sunday".split())
"""In the order of `datetime.date.weekday`."""

_FULL_MONTH = "|".join(MONTH_NAMES)
_MONTH = "|".join([*MONTH_NAMES, "sept", *MONTH_ABBREVIATIONS])
_WEEKDAY = "|".join(WEEKDAY_NAMES)
_DAY = r"[0-3]?\d(?!\d)"
_ORDINAL_SUFFIX = r"(?:st|nd|rd|th)?"
_YEAR = r"(?:1[89]|20)\d\d"

DATE_EXPRESSIONS = (
    # "2024-03-09"
    rf"(?P<year>{_YEAR})[-/](?P<month>\d\d?)[-/](?P<day>{_DAY})T?\d*",
    # "25/12/2020" and "12/25/2020"
    rf"(?P<first_field>{_DAY})[-/.](?P<second_field>{_DAY})[-/.](?P<year>{_YEAR})",
    # "3rd of May, 2024". The year may have two digits where a dateline ends: "3 MAY 89 (AP)".
    rf"(?P<day>{_DAY}){_ORDINAL_SUFFIX}(?: of)?[ -](?P<month>{_MONTH})"
    rf"(?:\.?,?[ -](?P<year>{_YEAR}|\d\d(?= \(| --|$)))?",
    # "Sept. 11, 2001"
    rf"(?P<month>{_MONTH})\.? (?P<day>{_DAY}){_ORDINAL_SUFFIX}(?:,? (?P<year>{_YEAR}))?",
    # "May 2024"
    rf"(?P<month>{_MONTH})(?:,| of)? (?P<year>{_YEAR})",
    # "in June", "last June" and "in June last year"
    rf"(?:(?<=\bin )|last )(?P<month>{_FULL_MONTH})(?! \d)(?P<last_year> last year)?",
    # "in 2019"
    rf"(?<=\bin )(?P<year>{_YEAR})",
    # "last Monday", unless a calendar date follows
    rf"(?:(?P<direction>last|next) )?(?P<weekday>{_WEEKDAY})(?!,? (?:\d|(?:{_MONTH})\b))",
    r"(?P<day_before>(?:day|night) before )?(?P<yesterday>yesterday|last night)",
    r"(?P<today>today|tonight|this (?:morning|afternoon|evening))",
    r"(?P<count>\w+) (?P<unit>day|week|month|year)s? ago",
    r"last (?P<unit>week|month|year)",
)
"""Case-insensitive expressions, highest priority first. A space matches any whitespace character.

`hybrid_ie.nlp.dates` computes a value from the named groups.
"""
