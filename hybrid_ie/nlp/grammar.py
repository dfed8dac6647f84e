"""Derive voice, subjects and objects from a dependency tree, including those it leaves implicit.

Tokens are passed and returned as indices in the sentence.
"""

from hybrid_ie.nlp.english.function_words import (
    BE_FORMS,
    EXAMPLE_PREPOSITIONS,
    OBJECT_CONTROL_PREPOSITIONS,
)
from hybrid_ie.nlp.english.word_classes import PARTITIVE_NOUNS, REPORTING_VERBS
from hybrid_ie.nlp.morphology import is_past_form, stem_verb
from hybrid_ie.nlp.sentence import Sentence

DEFAULT_ANCESTOR_COUNT = 4

MAX_RECURSION_DEPTH = 8
"""The depth beyond which a recursive search toward the root of a tree stops."""

_MAX_SHARING_DISTANCE = 2
"""The greatest distance, in tokens, at which two conjuncts share their complements."""

_RELATIVE_PRONOUN_TAGS = ("WDT", "WP")
_PREPOSITION_DEPS = ("prep", "agent")
_NOUN_MODIFIER_DEPS = ("acl", "relcl", "amod")
_SUBJECT_SHARING_DEPS = ("conj", "xcomp", "advcl", "pcomp", "acomp", "oprd")
_REPORTING_VERB_STEMS = frozenset(map(stem_verb, REPORTING_VERBS))


def is_verb(sentence: Sentence, token: int) -> bool:
    """Return whether `token` is a main verb, or a participle that is tagged as an adjective."""
    tag, dep = sentence.tags[token], sentence.deps[token]
    if tag == "JJ":
        return dep in ("acomp", "amod", "conj") and is_past_form(sentence.lower[token])
    if tag == "VBG" and dep in ("amod", "compound"):
        return False  # A modifier, as in "a hacking tool", does not report an action.
    return tag.startswith("VB") and dep not in ("aux", "auxpass", "prep")


def is_passive(sentence: Sentence, verb: int) -> bool:
    """Return whether `verb` is in the passive voice, with or without an auxiliary."""
    if sentence.tags[verb] == "JJ":
        return True
    if sentence.find_child(verb, "auxpass", "nsubjpass", "agent") is not None:
        return sentence.tags[verb] != "VBG"
    if not is_past_form(sentence.lower[verb]):
        return False
    if auxiliaries := sentence.find_children(verb, "aux"):
        return sentence.lower[auxiliaries[-1]] in BE_FORMS
    if sentence.find_child(verb, "dobj", "ccomp") is not None:
        return False
    dep, head = sentence.deps[verb], sentence.heads[verb]
    if dep == "acl" and sentence.find_child(verb, "nsubj") is not None:
        return False  # A full clause, as in "reports that a bomb exploded".
    if dep == "conj" and is_verb(sentence, head):
        # A conjunct can inherit the auxiliary, as in "two were killed and three wounded".
        shares_auxiliary = (
            sentence.tags[verb] == "VBN" or sentence.find_child(verb, "nsubj") is None
        )
        return shares_auxiliary and is_passive(sentence, head)
    return dep in ("acl", "amod", "acomp", "oprd") or sentence.tags[verb] == "VBN"


def is_infinitive(sentence: Sentence, verb: int) -> bool:
    """Return whether `verb` is an infinitive with "to", or a conjunct of one.

    A perfect infinitive, such as "to have killed", is excluded: it reports a completed action.
    """
    if sentence.tags[verb] != "VB":
        return False
    if auxiliaries := sentence.find_children(verb, "aux"):
        return sentence.lower[auxiliaries[-1]] == "to"
    return sentence.deps[verb] == "conj" and is_infinitive(sentence, sentence.heads[verb])


def is_reporting_verb(sentence: Sentence, verb: int) -> bool:
    """Return whether `verb` is a form of one of REPORTING_VERBS, such as "say" or "announce"."""
    return stem_verb(sentence.lower[verb]) in _REPORTING_VERB_STEMS


def get_first_conjunct(sentence: Sentence, token: int) -> int:
    """Return the first conjunct of the coordination that `token` is in, or else `token`."""
    while sentence.deps[token] == "conj":
        token = sentence.heads[token]
    return token


def get_ancestors(
    sentence: Sentence, token: int, max_count: int = DEFAULT_ANCESTOR_COUNT
) -> list[tuple[str, int]]:
    """Return up to `max_count` ancestors of `token` that are not prepositions, nearest first.

    Returns:
        (path, ancestor) pairs. The path has one step for each ancestor so far: a dependency label,
        or the preposition that links the two words. For "mayor" in "They ordered the murder of
        the mayor", "murder" has the path "/of" and "ordered" has "/of/dobj".
    """
    ancestors: list[tuple[str, int]] = []
    path = ""
    token = get_first_conjunct(sentence, token)
    while (head := sentence.heads[token]) != token and len(ancestors) < max_count:
        is_head_preposition = sentence.deps[head] in _PREPOSITION_DEPS
        if sentence.deps[token] not in _PREPOSITION_DEPS:
            path += f"/{sentence.lower[head] if is_head_preposition else sentence.deps[token]}"
        if not is_head_preposition:
            ancestors.append((path, head))
        token = head
    return ancestors


def find_subjects(sentence: Sentence, verb: int, depth: int = 0) -> list[int]:
    """Return the explicit subjects of `verb`, or else those that it inherits from its governor.

    A relative pronoun is replaced by its antecedent. `depth` counts recursive calls.
    """
    if subjects := sentence.find_children(verb, "nsubj", "nsubjpass"):
        return [_resolve_relative_pronoun(sentence, subject, verb) for subject in subjects]
    dep, governor = sentence.deps[verb], sentence.heads[verb]
    if dep in _NOUN_MODIFIER_DEPS:
        return [governor]
    if depth > MAX_RECURSION_DEPTH or dep not in _SUBJECT_SHARING_DEPS:
        return []
    if dep == "pcomp":
        # The governor's object kills in "accused them of killing", its subject in "after killing".
        has_object_control = sentence.lower[governor] in OBJECT_CONTROL_PREPOSITIONS
        governor = sentence.heads[governor]
    else:
        has_object_control = dep in ("xcomp", "oprd")
    if has_object_control and (controllers := sentence.find_children(governor, "dobj")):
        return controllers
    if sentence.deps[governor] in ("dobj", "attr"):
        # Skip the noun in "claimed responsibility for killing".
        governor = sentence.heads[governor]
    return find_subjects(sentence, governor, depth + 1)


def find_objects(sentence: Sentence, verb: int) -> list[int]:
    """Return the direct objects of `verb`: explicit, shared with a conjunct, or relativized."""
    if objects := sentence.find_children(verb, "dobj"):
        return [_resolve_relative_pronoun(sentence, noun, verb) for noun in objects]
    if (conjunct := _find_adjacent_conjunct(sentence, verb)) is not None:
        return find_objects(sentence, conjunct)
    if sentence.deps[verb] == "relcl" and sentence.find_child(verb, "nsubj") is not None:
        # Without a relative pronoun, the object is the modified noun: "the bank they bombed".
        clause_start, _ = sentence.get_subtree_bounds(verb)
        if not sentence.tags[clause_start].startswith(("W", "IN")):
            return [sentence.heads[verb]]
    return []


def find_prepositional_objects(sentence: Sentence, token: int) -> list[tuple[str, int]]:
    """Return a (lowercase preposition, object) pair for each prepositional phrase of `token`.

    If it has none, return those that it shares with an adjacent conjunct.
    """
    pairs = []
    prepositions = sentence.find_children(token, *_PREPOSITION_DEPS, "dative")
    for preposition in prepositions:  # The list is a queue, which grows during the loop.
        prepositions += sentence.find_children(preposition, "conj")
        for noun in sentence.find_children(preposition, "pobj"):
            referent = _resolve_relative_pronoun(sentence, noun, token)
            pairs.append((sentence.lower[preposition], referent))
    if not pairs and (conjunct := _find_adjacent_conjunct(sentence, token)) is not None:
        return find_prepositional_objects(sentence, conjunct)
    return pairs


def expand_coordination(sentence: Sentence, noun: int) -> list[int]:
    """Return `noun` and the nouns that share its role: its conjuncts, appositives and examples.

    A partitive is replaced by what it quantifies, so "a group of men" gives only "men".
    """
    if not sentence.children[noun]:
        return [noun]
    members, queue = [], [noun]
    for token in queue:  # The queue grows during the loop.
        is_quantifier = (
            sentence.tags[token] in ("CD", "DT") or sentence.lower[token] in PARTITIVE_NOUNS
        )
        is_partitive = False
        for child in sentence.children[token]:
            dep, word = sentence.deps[child], sentence.lower[child]
            if dep in ("conj", "appos"):
                queue.append(child)
            elif dep == "prep" and is_quantifier and word == "of":
                if quantified_nouns := sentence.find_children(child, "pobj"):
                    queue += quantified_nouns
                    is_partitive = True
            elif dep == "prep" and _is_example_preposition(sentence, child):
                queue += sentence.find_children(child, "pobj")
        if not is_partitive:
            members.append(token)
    return members


def _is_example_preposition(sentence: Sentence, token: int) -> bool:
    word = sentence.lower[token]
    return word in EXAMPLE_PREPOSITIONS or (word == "as" and sentence.lower[token - 1] == "such")


def _find_adjacent_conjunct(sentence: Sentence, token: int) -> int | None:
    """Return the next conjunct if it shares its complements: "kidnapped and killed the mayor"."""
    conjunct = sentence.find_child(token, "conj")
    if conjunct is not None and 0 < conjunct - token <= _MAX_SHARING_DISTANCE:
        return conjunct
    return None


def _resolve_relative_pronoun(sentence: Sentence, token: int, verb: int) -> int:
    """Return the antecedent if `token` is a relative pronoun of `verb`, and otherwise `token`."""
    if sentence.tags[token] in _RELATIVE_PRONOUN_TAGS or sentence.lower[token] == "that":
        clause_head = get_first_conjunct(sentence, verb)
        if sentence.deps[clause_head] == "relcl":
            return sentence.heads[clause_head]
    return token
