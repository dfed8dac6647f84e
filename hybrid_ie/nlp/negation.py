"""Detect negated events and negative noun phrases in a dependency tree."""

from collections.abc import Container

from hybrid_ie.nlp.english.function_words import (
    FOCUS_ADVERBS,
    INDEFINITE_DETERMINERS,
    NEGATIVE_QUANTIFIERS,
)
from hybrid_ie.nlp.english.word_classes import NEGATING_VERBS
from hybrid_ie.nlp.grammar import MAX_RECURSION_DEPTH
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.sentence import Sentence

_NEGATING_VERB_STEMS = frozenset(map(stem_verb, NEGATING_VERBS))
_DETERMINER_DEPS = ("det", "preconj", "poss")
_CORE_ARGUMENT_DEPS = ("nsubj", "nsubjpass", "dobj")
_COMPLEMENT_DEPS = ("xcomp", "ccomp", "acomp", "oprd")


def is_negated(
    sentence: Sentence, token: int, exempt_stems: Container[str] = (), depth: int = 0
) -> bool:
    """Return whether `sentence` states that the event that `token` names did not happen.

    The negation may be on the token itself ("did not kill", "killed nobody"), or be inherited from
    its governor ("failed to kill", "without killing").

    Args:
        sentence: The parsed sentence.
        token: The index of a verb, or of a noun that names an event.
        exempt_stems: The stems of NEGATING_VERBS that must not count as negation, such as "fail"
            where the scenario reports attempted events.
        depth: The number of recursive calls so far.
    """
    if _has_negating_child(sentence, token):
        return True
    dep, governor = sentence.deps[token], sentence.heads[token]
    if governor == token or depth > MAX_RECURSION_DEPTH:
        return False

    if dep == "conj":
        coordinator = sentence.find_child(governor, "cc")
        conjunction = None if coordinator is None else sentence.lower[coordinator]
        if conjunction == "nor":
            return True
        if conjunction == "but" or _is_full_clause(sentence, token):
            return False
        return is_negated(sentence, governor, exempt_stems, depth + 1)
    if dep in ("dobj", "attr"):
        # "Did not launch the attack" presupposes the attack; "did not launch an attack" does not.
        if _is_definite(sentence, token):
            return False
        return is_negated(sentence, governor, exempt_stems, depth + 1)

    if dep == "pcomp":
        preposition, governor = sentence.lower[governor], sentence.heads[governor]
        if preposition != "from":  # "Prevented them from killing" depends on the verb, below.
            return preposition == "without"
    elif dep == "acl" and sentence.deps[governor] == "dobj" and sentence.find_child(token, "mark"):
        governor = sentence.heads[governor]  # Skip the noun in "denied reports that".
    elif dep not in _COMPLEMENT_DEPS:
        return False

    governor_stem = stem_verb(sentence.lower[governor])
    if governor_stem in _NEGATING_VERB_STEMS and governor_stem not in exempt_stems:
        return not is_negated(sentence, governor, exempt_stems, depth + 1)
    if dep in ("ccomp", "acl"):
        return False  # "Police did not say who killed him" presupposes the killing.
    return is_negated(sentence, governor, exempt_stems, depth + 1)


def is_negating_subject(sentence: Sentence, noun: int, exempt_stems: Container[str] = ()) -> bool:
    """Return whether `noun` is a subject that denies or prevents an event, and so is not in it.

    The subject of "failed to bomb" does take part in the attempt, if "fail" is in `exempt_stems`.
    """
    if sentence.deps[noun] != "nsubj":
        return False
    verb = sentence.heads[noun]
    verb_stem = stem_verb(sentence.lower[verb])
    if verb_stem not in _NEGATING_VERB_STEMS:
        return False
    has_open_complement = sentence.find_child(verb, "xcomp") is not None
    is_agent_of_complement = has_open_complement and not sentence.find_child(verb, "dobj")
    return not (is_agent_of_complement and verb_stem in exempt_stems)


def is_negative_phrase(sentence: Sentence, noun: int) -> bool:
    """Return whether the phrase of `noun` refers to nothing, as "nobody" and "no soldiers" do."""
    if sentence.lower[noun] in NEGATIVE_QUANTIFIERS:
        return True
    for child in sentence.children[noun]:
        is_negative = sentence.lower[child] in NEGATIVE_QUANTIFIERS
        if is_negative and sentence.deps[child] in ("det", "preconj"):
            return True
    return False


def _has_negating_child(sentence: Sentence, token: int) -> bool:
    """Return whether `token` has "not", a negative determiner, or a negative subject or object."""
    for child in sentence.children[token]:
        dep = sentence.deps[child]
        if dep == "neg" and FOCUS_ADVERBS.isdisjoint(sentence.lower[child + 1 : child + 2]):
            return True
        if dep in _DETERMINER_DEPS and sentence.lower[child] in NEGATIVE_QUANTIFIERS:
            return True
        if dep in _CORE_ARGUMENT_DEPS and is_negative_phrase(sentence, child):
            return True
    return False


def _is_full_clause(sentence: Sentence, verb: int) -> bool:
    """Return whether `verb` has a subject or an auxiliary that it does not share."""
    return sentence.find_child(verb, "nsubj", "nsubjpass", "aux", "auxpass") is not None


def _is_definite(sentence: Sentence, noun: int) -> bool:
    determiners = sentence.find_children(noun, *_DETERMINER_DEPS)
    return bool(determiners) and sentence.lower[determiners[-1]] not in INDEFINITE_DETERMINERS
