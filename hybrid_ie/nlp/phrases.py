"""Find the noun phrases of a sentence, which are the candidate fillers, with their classes."""

from dataclasses import dataclass

from hybrid_ie.nlp.english.function_words import INDEFINITE_PRONOUNS
from hybrid_ie.nlp.names import (
    CLASS_BY_ENTITY_LABEL,
    classify_name,
    find_personal_name_start,
    is_proper_name,
)
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import ENTITY_CONTINUATION_PREFIX, Sentence
from hybrid_ie.records import Mention

PRONOUN_CLASS = "pronoun"
"""The semantic class of a pronoun's phrase. It is not one of SEMANTIC_CLASSES."""

_NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
_PROPER_NOUN_TAGS = frozenset({"NNP", "NNPS"})
_PRONOUN_TAGS = frozenset({"PRP", "PRP$", "WP", "WDT", "DT", "EX"})
_ARGUMENT_DEPS = frozenset("nsubj nsubjpass dobj pobj dative attr appos poss".split())
_PREMODIFIER_DEPS = frozenset("compound amod nmod punct".split())
_MEASURE_ENTITY_LABELS = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY"})

_MODIFIER_BOUNDARY_CHARACTERS = '",(:'
"""Punctuation that ends the premodifiers of a noun when it is a direct child of the noun."""
_PHRASE_BOUNDARY_TOKENS = ("(", ")", ":", ";", "--")
"""Punctuation that a phrase never contains, at any depth."""


@dataclass(slots=True, eq=False)
class Phrase:
    """A head token and the span of tokens that is reported for it.

    Attributes:
        sentence: The sentence that contains the phrase.
        head: The index of the head token.
        first: The index of the first token of the span.
        last: The index of the last token of the span, inclusive.
        semantic_class: One of SEMANTIC_CLASSES, or PRONOUN_CLASS.
        is_name: Whether the head is a proper name.
    """

    sentence: Sentence
    head: int
    first: int
    last: int
    semantic_class: str
    is_name: bool = False

    @property
    def head_word(self) -> str:
        """The head token in lowercase."""
        return self.sentence.lower[self.head]

    @property
    def words(self) -> list[str]:
        """The tokens of the span in lowercase."""
        return self.sentence.lower[self.first : self.last + 1]

    @property
    def plain_text(self) -> str:
        """The span as the parser received it: with normalized punctuation and restored case."""
        return " ".join(self.sentence.words[self.first : self.last + 1]).replace(" - ", "-")

    def get_mention(self) -> Mention:
        """Return the span as it is written in the document, with its offsets."""
        return self.sentence.get_mention(self.first, self.last)


def is_nominal(sentence: Sentence, token: int) -> bool:
    """Return whether `token` heads a noun phrase.

    A non-final word of a name, or of a hyphenated modifier, does not.
    """
    word, tag, dep = sentence.words[token], sentence.tags[token], sentence.deps[token]
    next_token = token + 1
    has_next_token = next_token < len(sentence.words)
    precedes_hyphen = has_next_token and sentence.words[next_token] == "-"
    if precedes_hyphen and dep not in _ARGUMENT_DEPS and sentence.is_contiguous(token, next_token):
        return False
    is_symbol = not word[-1].isalnum() and not word[0].isalnum()
    if is_symbol:
        return dep in _ARGUMENT_DEPS and tag == "NN"
    if tag in _PROPER_NOUN_TAGS and dep == "compound" and has_next_token:
        return (
            sentence.tags[next_token] not in _PROPER_NOUN_TAGS
            or sentence.words[next_token].islower()
        )
    if tag in _NOUN_TAGS or dep in _ARGUMENT_DEPS:
        return True
    return dep == "conj" and tag in ("CD", "PRP")


def find_noun_phrases(sentence: Sentence, classes: SemanticClasses) -> list[Phrase]:
    """Return the phrase of each nominal token of `sentence`, in order. Phrases may overlap."""
    tokens = range(len(sentence.words))
    return [build_phrase(sentence, head, classes) for head in tokens if is_nominal(sentence, head)]


def build_phrase(sentence: Sentence, head: int, classes: SemanticClasses) -> Phrase:
    """Return the phrase of `head`, with its default span and its semantic class.

    The span includes adjectives and compounds, but no determiner and no title before a person's
    name. For a date or an amount, it is the span that the entity recognizer found.
    """
    tag, entity_label = sentence.tags[head], sentence.get_entity_label(head)
    if tag in _PRONOUN_TAGS or sentence.lower[head] in INDEFINITE_PRONOUNS:
        return Phrase(sentence, head, head, head, PRONOUN_CLASS)
    if entity_label in _MEASURE_ENTITY_LABELS:
        first, last = get_entity_bounds(sentence, head)
        return Phrase(sentence, head, first, last, CLASS_BY_ENTITY_LABEL[entity_label])
    first, last = _find_first_token(sentence, head), _find_last_token(sentence, head)
    if tag == "CD":
        return Phrase(sentence, head, first, last, "quantity")
    if not is_proper_name(sentence, head, classes):
        return Phrase(sentence, head, first, last, classes.classify_noun(sentence.lower[head]))
    name_start = find_personal_name_start(sentence, head, classes)
    semantic_class = classify_name(sentence, first, name_start, head, classes)
    if semantic_class == "person":
        first = name_start
    return Phrase(sentence, head, first, last, semantic_class, is_name=True)


def build_phrase_from_offsets(
    sentence: Sentence, start: int, end: int, classes: SemanticClasses
) -> Phrase:
    """Return the phrase of the head of the tokens between two document offsets."""
    return build_phrase(sentence, find_head(sentence, sentence.find_tokens(start, end)), classes)


def find_head(sentence: Sentence, tokens: range) -> int:
    """Return the syntactic head of a non-empty range of `tokens`.

    In order of priority, prefer a token that is not punctuation, whose own head is outside the
    range, whose subtree covers more of the range, and that comes later.
    """

    def compute_priority(token: int) -> tuple[bool, bool, int, int]:
        is_word = any(map(str.isalnum, sentence.words[token]))
        is_local_root = sentence.heads[token] not in tokens or sentence.heads[token] == token
        first, last = sentence.get_subtree_bounds(token)
        overlap = min(last, tokens[-1]) - max(first, tokens[0])
        return is_word, is_local_root, overlap, token

    return max(tokens, key=compute_priority)


def get_entity_bounds(sentence: Sentence, token: int) -> tuple[int, int]:
    """Return the first and last token of the named entity at `token`, or `token` twice."""
    labels = sentence.entities
    first = last = token
    while first > 0 and labels[first].startswith(ENTITY_CONTINUATION_PREFIX):
        first -= 1
    while last + 1 < len(labels) and labels[last + 1].startswith(ENTITY_CONTINUATION_PREFIX):
        last += 1
    return first, last


def _find_first_token(sentence: Sentence, head: int) -> int:
    """Return the start of the premodifiers of `head`, after any boundary punctuation."""
    first = head
    for child in reversed(sentence.children[head]):
        if child < head:
            is_boundary = sentence.words[child] in _MODIFIER_BOUNDARY_CHARACTERS
            if is_boundary or sentence.deps[child] not in _PREMODIFIER_DEPS:
                break
            first, _ = sentence.get_subtree_bounds(child)
    for token in range(first, head):
        if sentence.words[token] in _PHRASE_BOUNDARY_TOKENS:
            first = token + 1
    while first < head and not sentence.words[first][0].isalnum():
        first += 1
    return first


def _find_last_token(sentence: Sentence, head: int) -> int:
    """Return the end of a hyphenated `head`, or the number after it, as in "Windows 10"."""
    words, last = sentence.words, head
    while (
        last + 2 < len(words) and words[last + 1] == "-" and sentence.is_contiguous(last, last + 2)
    ):
        last += 2  # The hyphen and the word after it.
    next_token = last + 1
    precedes_number = next_token < len(words) and sentence.deps[next_token] == "nummod"
    return next_token if precedes_number and sentence.heads[next_token] == head else last
