"""Resolve a personal pronoun to its antecedent where only one candidate agrees with it."""

import re

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.english.function_words import PERSONAL_PRONOUNS, PLURAL_PRONOUNS
from hybrid_ie.nlp.phrases import Phrase, find_noun_phrases
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence

PERSONAL_PRONOUN_REGEX = re.compile(
    rf"\b(?:{'|'.join(sorted(PERSONAL_PRONOUNS))})\b", re.IGNORECASE
)
"""Finds a personal pronoun in text that has not been parsed."""

_NON_ANTECEDENT_DEPS = ("compound", "nmod", "appos", "attr")
"""The labels of nouns that describe another noun, and so introduce no new referent."""


def find_antecedent(
    parsed_document: ParsedDocument, sentence: Sentence, pronoun: int, classes: SemanticClasses
) -> Phrase | None:
    """Return the person or group of people to which the token `pronoun` refers.

    The candidates are the preceding phrases for people that agree with it in number. They are
    taken from `sentence` or, if it has none, from the previous sentence if that is parsed.

    Returns:
        The first candidate if all of them have the same head word. None if they differ, if there
        is no candidate, or if the token is not one of PERSONAL_PRONOUNS.
    """
    if sentence.lower[pronoun] not in PERSONAL_PRONOUNS:
        return None
    for searched_sentence in (sentence, parsed_document.sentences.get(sentence.index - 1)):
        if searched_sentence is None:
            continue
        candidates = [
            phrase
            for phrase in find_noun_phrases(searched_sentence, classes)
            if _can_be_antecedent(phrase, sentence, pronoun)
        ]
        if candidates:
            head_words = {candidate.head_word for candidate in candidates}
            return candidates[0] if len(head_words) == 1 else None
    return None


def _can_be_antecedent(phrase: Phrase, sentence: Sentence, pronoun: int) -> bool:
    head = phrase.head
    if phrase.sentence is sentence:
        # Two arguments of one verb do not corefer: in "the gunman shot him", he is not the gunman.
        is_coargument = sentence.heads[head] == sentence.heads[pronoun]
        if is_coargument or head > pronoun:
            return False
    if phrase.semantic_class != "person" or phrase.sentence.deps[head] in _NON_ANTECEDENT_DEPS:
        return False
    is_plural = phrase.sentence.tags[head].endswith("S")
    return is_plural == (sentence.lower[pronoun] in PLURAL_PRONOUNS)
