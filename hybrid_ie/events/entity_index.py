"""The entities of a document, each with all of its mentions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybrid_ie.events.entities import are_coreferent, group_entities
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.english.function_words import PERSONAL_PRONOUNS
from hybrid_ie.nlp.phrases import PRONOUN_CLASS, Phrase, build_phrase, is_nominal
from hybrid_ie.nlp.pronouns import find_antecedent
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.records import Entity, Evidence, Mention

type HeadToken = tuple[Sentence, int]
"""A sentence, and the index in it of a phrase's head."""


class EntityIndex:
    """Groups the fillers of each role into entities, and finds their other mentions.

    Args:
        arguments: The arguments to index. Those of different roles never share an entity.
        document: The document that they are in.
        semantic_classes: The classifier of nouns and names.

    Attributes:
        entity_ids: The id of the entity of each indexed argument.
    """

    def __init__(
        self,
        arguments: Sequence[ArgumentPrediction],
        document: ParsedDocument,
        semantic_classes: SemanticClasses,
    ) -> None:
        self._document = document
        self._semantic_classes = semantic_classes
        arguments_by_role: dict[str, list[ArgumentPrediction]] = defaultdict(list)
        for argument in arguments:
            arguments_by_role[argument.role].append(argument)
        self._arguments_by_entity = [
            entity_arguments
            for role_arguments in arguments_by_role.values()
            for entity_arguments in group_entities(role_arguments)
        ]
        self.entity_ids = {
            argument: entity_id
            for entity_id, entity_arguments in enumerate(self._arguments_by_entity)
            for argument in entity_arguments
        }
        self._entity_cache: dict[int, Entity] = {}

    def list_head_tokens(self, argument: ArgumentPrediction) -> list[HeadToken]:
        """Return the head of each argument of the same entity, or [] if it is not indexed."""
        if (entity_id := self.entity_ids.get(argument)) is None:
            return []
        return [(member.sentence, member.head) for member in self._arguments_by_entity[entity_id]]

    def get_entity(self, argument: ArgumentPrediction) -> Entity:
        """Return the mentions of the entity of `argument`, most informative first.

        They include appositives and pronouns that were not predicted as fillers. An argument that
        is not indexed, such as a date that was found by rule, is its own only mention.
        """
        if (entity_id := self.entity_ids.get(argument)) is None:
            return (argument.get_mention(),)
        if entity_id not in self._entity_cache:
            self._entity_cache[entity_id] = self._build_entity(self._arguments_by_entity[entity_id])
        return self._entity_cache[entity_id]

    def _build_entity(self, arguments: Sequence[ArgumentPrediction]) -> Entity:
        """Return one mention for each head token: first the fillers, then their other mentions."""
        mentions: dict[HeadToken, Mention] = {}

        def add_mention(argument: ArgumentPrediction, phrase: Phrase) -> None:
            if (phrase.sentence, phrase.head) not in mentions:
                mentions[phrase.sentence, phrase.head] = argument.get_mention(phrase)

        # A sub-event argument has the confidence of the sub-event, not that of the filler.
        filler_arguments = [argument for argument in arguments if not argument.is_subevent]
        for argument in filler_arguments or arguments:
            add_mention(argument, argument.phrase)
        for argument in arguments:
            add_mention(argument, argument.pronoun or argument.phrase)
            phrase = argument.phrase
            for alias in (*self._find_appositives(phrase), *self._find_pronouns(phrase)):
                add_mention(replace(argument, evidence=Evidence("coreference")), alias)
        return tuple(dict.fromkeys(mentions.values()))

    def _find_appositives(self, phrase: Phrase) -> Iterator[Phrase]:
        """Yield the coreferent phrases of the same semantic class in apposition to `phrase`."""
        sentence, head = phrase.sentence, phrase.head
        for token in [*sentence.find_children(head, "appos"), sentence.heads[head]]:
            # Of two nouns in apposition, the later one has the label.
            is_appositive = token != head and sentence.deps[max(token, head)] == "appos"
            if is_appositive and is_nominal(sentence, token):
                appositive = build_phrase(sentence, token, self._semantic_classes)
                is_same_class = appositive.semantic_class == phrase.semantic_class
                if is_same_class and are_coreferent(phrase, appositive):
                    yield appositive

    def _find_pronouns(self, phrase: Phrase) -> Iterator[Phrase]:
        """Yield the pronouns for a person's `phrase` in its sentence, and in the next if parsed."""
        if phrase.semantic_class != "person":
            return
        next_sentence = self._document.sentences.get(phrase.sentence.index + 1)
        for sentence in filter(None, [phrase.sentence, next_sentence]):
            for token, word in enumerate(sentence.lower):
                if word not in PERSONAL_PRONOUNS:
                    continue
                antecedent = find_antecedent(
                    self._document, sentence, token, self._semantic_classes
                )
                if (
                    antecedent is not None
                    and antecedent.sentence is phrase.sentence
                    and antecedent.head == phrase.head
                ):
                    yield Phrase(sentence, token, token, token, PRONOUN_CLASS)
