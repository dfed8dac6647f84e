"""Entity coreference by rule: deciding which fillers refer to the same thing."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hybrid_ie.nlp.english.acronyms import ACRONYM_STOP_WORDS
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.predictions import ArgumentPrediction

MIN_NAME_ACRONYM_LENGTH = 2
MIN_COMMON_NOUN_ACRONYM_LENGTH = 3
SCORE_DOUBLING_WORD_COUNT = 10
"""The word count at which a name's ranking score is 2 x its confidence, if a model scored it."""
RANKING_CONFIDENCE_DECIMALS = 1
"""Rules' confidences that round to the same value rank as equal, so the earlier mention wins."""


class _MentionRank(NamedTuple):
    """A sort key that is greatest for the most informative mention of an entity."""

    is_name: bool
    score: float
    rounded_confidence: float = 0
    negated_sentence_index: int = 0


def group_entities(arguments: Iterable[ArgumentPrediction]) -> list[list[ArgumentPrediction]]:
    """Return `arguments` grouped by entity, in order of first appearance.

    Each group lists its most informative mention first. Arguments with the same `entity_id` are
    always grouped together, and those with different ones never are. The rules decide the rest.
    """
    entities: list[list[ArgumentPrediction]] = []
    indices_by_term: dict[str, list[int]] = {}
    index_by_entity_id: dict[str, int] = {}
    for argument in sorted(arguments, key=_rank_mention, reverse=True):
        terms = _collect_index_terms(argument.phrase)
        if argument.entity_id in index_by_entity_id:
            entity_index = index_by_entity_id[argument.entity_id]
        else:
            candidate_indices = {index for term in terms for index in indices_by_term.get(term, ())}
            matching_indices = (
                index for index in sorted(candidate_indices) if _can_join(argument, entities[index])
            )
            entity_index = next(matching_indices, len(entities))
        if entity_index == len(entities):
            entities.append([])
        entities[entity_index].append(argument)
        if argument.entity_id is not None:
            index_by_entity_id[argument.entity_id] = entity_index
        for term in terms:
            indices_by_term.setdefault(term, []).append(entity_index)
    return sorted(entities, key=lambda entity: min(argument.position for argument in entity))


def are_coreferent(left: Phrase, right: Phrase) -> bool:
    """Return whether two phrases refer to the same entity, judged by their words and syntax.

    They do if one is an acronym, appositive or title of the other, if they are compatible names,
    or if they have the same head word and compatible modifiers.
    """
    if _is_acronym_pair(left, right):
        return True
    if left.sentence is right.sentence and (
        _is_appositive_or_title(left, right) or _is_appositive_or_title(right, left)
    ):
        return True
    if left.is_name and right.is_name:
        return not _have_conflicting_words(left, right)
    if left.head_word != right.head_word:
        return False
    are_both_modified = _collect_identifying_modifiers(left) and _collect_identifying_modifiers(
        right
    )
    return not (are_both_modified and _have_conflicting_words(left, right))


def _rank_mention(argument: ArgumentPrediction) -> _MentionRank:
    """Return the sort key that selects the mention to represent an entity. Names rank highest.

    Mentions from a model, which have an `entity_id`, then rank by length-weighted confidence.
    Mentions from rules rank by name length, then by confidence, then by earliest sentence.
    """
    phrase = argument.phrase
    name_length = len(phrase.words) if phrase.is_name else 0
    if argument.entity_id is not None:
        # The longest name often includes extra words, which lower a model's confidence.
        score = argument.confidence * (1 + name_length / SCORE_DOUBLING_WORD_COUNT)
        return _MentionRank(phrase.is_name, score)
    rounded_confidence = round(argument.confidence, RANKING_CONFIDENCE_DECIMALS)
    return _MentionRank(phrase.is_name, name_length, rounded_confidence, -phrase.sentence.index)


def _collect_index_terms(phrase: Phrase) -> set[str]:
    """Return terms of which coreferent phrases share at least one, to avoid comparing all pairs."""
    # An appositive shares no word with its noun, only the sentence.
    sentence_term = f"{phrase.sentence.index}."
    acronyms = filter(None, [_get_initials(phrase), _get_parenthesized_word(phrase)])
    return {*phrase.words, *acronyms, sentence_term}


def _can_join(argument: ArgumentPrediction, entity: Sequence[ArgumentPrediction]) -> bool:
    """Return whether `argument`, whose `entity_id` is new or None, is a mention of `entity`."""
    if argument.entity_id is not None and any(member.entity_id is not None for member in entity):
        return False
    phrase = argument.phrase
    member_phrases = [member.phrase for member in entity]
    has_conflicting_name = phrase.is_name and any(
        member.is_name and _have_conflicting_words(phrase, member) for member in member_phrases
    )
    if has_conflicting_name:
        return any(_is_acronym_pair(phrase, member) for member in member_phrases)
    return any(are_coreferent(phrase, member) for member in member_phrases)


def _have_conflicting_words(left: Phrase, right: Phrase) -> bool:
    """Return whether each phrase has a head or an identifying modifier that the other lacks."""
    left_words = _collect_identifying_modifiers(left) | {_strip_accents(left.head_word)}
    right_words = _collect_identifying_modifiers(right) | {_strip_accents(right.head_word)}
    return not (left_words <= right_words or right_words <= left_words)


def _collect_identifying_modifiers(phrase: Phrase) -> set[str]:
    """Return the nouns and capitalized words other than the head. Adjectives only describe."""
    sentence = phrase.sentence
    modifiers = set()
    for index in range(phrase.first, phrase.last + 1):
        # The first word of a sentence is always capitalized, so its case is no evidence.
        is_capitalized = index > 0 and sentence.words[index].istitle()
        if index != phrase.head and (is_capitalized or sentence.tags[index].startswith("NN")):
            modifiers.add(_strip_accents(sentence.lower[index]))
    return modifiers


def _strip_accents(word: str) -> str:
    decomposed_word = unicodedata.normalize("NFD", word)
    return "".join(char for char in decomposed_word if not unicodedata.combining(char))


def _is_appositive_or_title(dependent: Phrase, governor: Phrase) -> bool:
    """Return whether `dependent` redescribes `governor`, which is in the same sentence.

    One must be a name and the other not, as in "Ana Ruiz, the mayor" or "Mayor Ana Ruiz". Two
    phrases with the same head token also count.
    """
    sentence = dependent.sentence
    if dependent.head == governor.head:
        return True
    if sentence.heads[dependent.head] != governor.head or dependent.is_name == governor.is_name:
        return False
    dependency_label = sentence.deps[dependent.head]
    if dependency_label == "appos":
        is_plural = sentence.tags[governor.head] == "NNS"
        return dependent.semantic_class == governor.semantic_class or not is_plural
    return (
        dependency_label in ("compound", "nmod")
        and governor.is_name
        and dependent.semantic_class == "person"
    )


def _is_acronym_pair(left: Phrase, right: Phrase) -> bool:
    return _is_acronym_of(left, right) or _is_acronym_of(right, left)


def _is_acronym_of(short_form: Phrase, long_form: Phrase) -> bool:
    """Return whether `short_form` is the initials of `long_form`, or follows it in parentheses."""
    if short_form.first != short_form.last:
        return False
    return short_form.head_word in (_get_initials(long_form), _get_parenthesized_word(long_form))


def _get_initials(phrase: Phrase) -> str:
    """Return the lowercase initials of `phrase`, or "" if they are too few to be an acronym."""
    initials = "".join(
        word[0] for word in phrase.words if word.isalpha() and word not in ACRONYM_STOP_WORDS
    )
    min_length = MIN_NAME_ACRONYM_LENGTH if phrase.is_name else MIN_COMMON_NOUN_ACRONYM_LENGTH
    return initials if len(initials) >= min_length else ""


def _get_parenthesized_word(phrase: Phrase) -> str:
    """Return the parenthesized token directly after `phrase`, lowercased, or ""."""
    match phrase.sentence.lower[phrase.last + 1 :]:
        case ["(", word, ")", *_]:
            return word
    return ""
