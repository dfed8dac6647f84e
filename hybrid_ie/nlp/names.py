"""Decide whether a noun is a proper name, where a personal name starts, and the name's class."""

from hybrid_ie.nlp.english.function_words import NAME_PARTICLES
from hybrid_ie.nlp.lexicon import RARE_WORD_RANK
from hybrid_ie.nlp.semantic_classes import UNKNOWN_CLASS, SemanticClasses
from hybrid_ie.nlp.sentence import Sentence

CLASS_BY_ENTITY_LABEL = {
    "PERSON": "person", "ORG": "organization", "GPE": "place", "LOC": "place", "FAC": "facility",
    "NORP": "nationality", "PRODUCT": "technology", "DATE": "time", "TIME": "time",
    "MONEY": "money", "PERCENT": "quantity", "QUANTITY": "quantity", "EVENT": "event",
}  # fmt: skip
"""The semantic class of each label of spaCy's entity recognizer that has one."""

_DESIGNATOR_CLASSES = frozenset({"organization", "facility", "place", "vehicle"})
"""The classes whose names can end in a common noun of the same class, as in "Sheraton Hotel"."""
_NON_SURNAME_CLASSES = _DESIGNATOR_CLASSES | {"person"}
_NAME_MODIFIER_DEPS = ("compound", "nmod", "amod")
_INITIAL_LENGTH = len("J.")

# Thresholds that a word's "person" score from `SemanticClasses.score_name` must exceed.
_MIN_GIVEN_NAME_SCORE = 0.5
_MIN_LOWERCASE_NAME_PART_SCORE = 0.45
_MIN_CAPITALIZED_NAME_PART_SCORE = 0.35

# The weights of the votes in `classify_name`, on the scale of `SemanticClasses.score_name`.
_TWO_WORD_WEIGHT = 0.7
_ENTITY_LABEL_WEIGHT = 0.45
_UNRELIABLE_ENTITY_LABEL_WEIGHT = 0.15
_TITLE_WEIGHT = 0.4
_ACRONYM_WEIGHT = 0.25
_MIN_WINNING_VOTE = 0.2


def is_proper_name(sentence: Sentence, head: int, classes: SemanticClasses) -> bool:
    """Return whether the noun `head` is a proper name, and not a common noun or a title."""
    word = sentence.lower[head]
    if sentence.words[head] == word:
        # `restore_case` misses a surname that is also a common word, as in "Jorge luna".
        return (
            sentence.tags[head] == "NNP"
            and head > 0
            and sentence.words[head - 1].istitle()
            and classes.score_name(sentence.lower[head - 1])["person"] > _MIN_GIVEN_NAME_SCORE
            and classes.classify_noun(word) not in _NON_SURNAME_CLASSES
        )
    if classes.lexicon.get_spelling(word) != word:
        return True
    if classes.classify_noun(word) == "person" and sentence.get_entity_label(head) != "PERSON":
        return False  # A capitalized title, such as "President".
    # The first word of a sentence is capitalized in any case, so it needs an entity label.
    return head > 0 or bool(sentence.entities[head])


def find_personal_name_start(sentence: Sentence, head: int, classes: SemanticClasses) -> int:
    """Return the first token of the name that ends at `head`, assuming that it is a person's.

    A title, such as "President", is not part of the name.
    """
    name_start = head
    for token in reversed(range(head)):
        if sentence.lower[token] in NAME_PARTICLES:
            continue
        is_modifier = sentence.deps[token] in _NAME_MODIFIER_DEPS
        if not is_modifier or not _is_personal_name_part(sentence, token, classes):
            break
        name_start = token
    return name_start


def classify_name(
    sentence: Sentence, phrase_start: int, name_start: int, head: int, classes: SemanticClasses
) -> str:
    """Return the semantic class of a proper name, or UNKNOWN_CLASS.

    The class is a weighted vote of the name's word vectors, the entity recognizer, a preceding
    title, and whether the name is an acronym.

    Args:
        sentence: The parsed sentence.
        phrase_start: The first token of the noun phrase, which may be a title.
        name_start: The result of `find_personal_name_start`.
        head: The last token of the name.
        classes: The word classifiers.
    """
    word = sentence.lower[head]
    entity_class = CLASS_BY_ENTITY_LABEL.get(sentence.get_entity_label(head))
    is_common_noun = classes.lexicon.get_spelling(word) == word
    if is_common_noun and entity_class != "person":
        noun_class = classes.classify_noun(word)
        if noun_class in _DESIGNATOR_CLASSES:
            return noun_class

    votes = dict(classes.score_name(word))
    if name_start < head:
        first_word_scores = classes.score_name(sentence.lower[name_start])
        votes = {
            semantic_class: (score + first_word_scores[semantic_class]) * _TWO_WORD_WEIGHT
            for semantic_class, score in votes.items()
        }
    if entity_class:
        # The recognizer labels most unfamiliar names as organizations or places.
        is_unreliable = entity_class != "person" and classes.lexicon.get_rank(word) > RARE_WORD_RANK
        weight = _UNRELIABLE_ENTITY_LABEL_WEIGHT if is_unreliable else _ENTITY_LABEL_WEIGHT
        votes[entity_class] = votes.get(entity_class, 0.0) + weight
    has_modifier = phrase_start < name_start
    if has_modifier and classes.classify_noun(sentence.lower[name_start - 1]) == "person":
        votes["person"] += _TITLE_WEIGHT
    if name_start == head and sentence.words[head].isupper():
        votes["organization"] += _ACRONYM_WEIGHT

    best_class = max(votes, key=votes.__getitem__)
    if best_class == "nationality" and word.endswith("s"):
        return "person"  # A plural, such as "Cubans", refers to people.
    return best_class if votes[best_class] > _MIN_WINNING_VOTE else UNKNOWN_CLASS


def _is_personal_name_part(sentence: Sentence, token: int, classes: SemanticClasses) -> bool:
    spelling, word = sentence.words[token], sentence.lower[token]
    person_score = classes.score_name(word)["person"]
    if spelling == word:
        return person_score > _MIN_LOWERCASE_NAME_PART_SCORE and sentence.tags[token] == "NNP"
    is_initial = len(spelling) == _INITIAL_LENGTH and spelling.endswith(".")
    if is_initial or classes.lexicon.get_spelling(word) is None:
        return True
    # The recognizer sometimes includes a title, which is a common noun for a person, in a name.
    if sentence.get_entity_label(token) == "PERSON" and classes.classify_noun(word) != "person":
        return True
    return person_score > _MIN_CAPITALIZED_NAME_PART_SCORE
