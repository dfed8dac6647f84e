"""Irregular English inflections, and suffixes that identify a kind of word."""

from hybrid_ie.nlp.english.function_words import BE_FORMS

_IRREGULAR_VERB_TABLE = """
arise arose arisen, awake awoke awoken, bear bore borne, beat beat beaten,
become became become, begin began begun, bend bent, bet bet, bid bid, bind bound, bite bit bitten,
bleed bled, blow blew blown, break broke broken, breed bred, bring brought, broadcast broadcast,
build built, burst burst, buy bought, cast cast, catch caught, choose chose chosen, cling clung,
come came come, cost cost, creep crept, cut cut, deal dealt, dig dug, do did done, draw drew drawn,
drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
fight fought, find found, flee fled, fling flung, fly flew flown, forbid forbade forbidden,
forecast forecast, foresee foresaw foreseen, forget forgot forgotten, forgive forgave forgiven,
freeze froze frozen, get got, give gave given, go went gone, grow grew grown, hang hung, have had,
hear heard, hide hid hidden, hit hit, hold held, hurt hurt, keep kept, know knew known, lay laid,
lead led, leave left, lend lent, let let, light lit, lose lost, make made, mean meant, meet met,
mislead misled, overcome overcame overcome, overrun overran overrun, oversee oversaw overseen,
overtake overtook overtaken, overthrow overthrew overthrown, overwrite overwrote overwritten,
pay paid, put put, quit quit, read read, rebuild rebuilt, repay repaid, reset reset,
ride rode ridden, ring rang rung, rise rose risen, run ran run, say said, see saw seen, seek sought,
sell sold, send sent, set set, shake shook shaken, shed shed, shoot shot, show showed shown,
shrink shrank shrunk, shut shut, sing sang sung, sink sank sunk, sit sat, slay slew slain,
sleep slept, slide slid, speak spoke spoken, speed sped, spend spent, spin spun, split split,
spread spread, spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung,
strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken,
teach taught, tear tore torn, tell told, think thought, throw threw thrown,
undergo underwent undergone, understand understood, undertake undertook undertaken, uphold upheld,
upset upset, wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn,
withhold withheld, write wrote written"""

IRREGULAR_VERBS = tuple(tuple(entry.split()) for entry in _IRREGULAR_VERB_TABLE.split(","))
"""(base, past, participle) for each verb. The participle is omitted where it equals the past."""

_BASE_BY_PAST_FORM = {form: base for base, *past_forms in IRREGULAR_VERBS for form in past_forms}
_BASE_BY_VARIANT_PAST_FORM = {"burnt": "burn", "learnt": "learn", "proven": "prove", "born": "bear"}

IRREGULAR_PAST_FORMS = frozenset({*_BASE_BY_PAST_FORM, *_BASE_BY_VARIANT_PAST_FORM})
"""Past tenses and participles that are not formed with "-ed"."""

VERB_BASE_BY_FORM = {
    **_BASE_BY_PAST_FORM,
    **_BASE_BY_VARIANT_PAST_FORM,
    **dict.fromkeys(BE_FORMS, "be"),
    "has": "have", "'ve": "have", "does": "do", "goes": "go",
    "dying": "die", "lying": "lie", "tying": "tie",
    "freed": "free", "agreed": "agree", "disagreed": "disagree", "decreed": "decree",
    "guaranteed": "guarantee",
    "panicked": "panic", "trafficked": "traffic", "trafficking": "traffic",
}  # fmt: skip
"""The base of each verb form for which removing a suffix gives the wrong result."""

SINGULAR_BY_NOUN_FORM = {
    "children": "child", "people": "person", "feet": "foot", "teeth": "tooth", "wives": "wife",
    "lives": "life", "knives": "knife", "thieves": "thief", "crises": "crisis", "news": "news",
    "series": "series", "species": "species", "movies": "movie", "gas": "gas", "gases": "gas",
    "buses": "bus", "headquarters": "headquarters",
}  # fmt: skip
"""The singular of each noun form for which removing a suffix gives the wrong result."""

COMMON_WORD_SUFFIXES = ("ed", "ing", "ly", "s")
"""Suffixes that make a word unlikely to be a surname."""

NATIONALITY_SUFFIXES = ("an", "ese", "ish", "i")
"""Suffixes of capitalized adjectives, such as "Cuban", that are not part of a name."""
