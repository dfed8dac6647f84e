"""Detecting qualifiers, such as "planned" or "suspected", by cue words learned from examples."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from hybrid_ie.events.entity_index import HeadToken
from hybrid_ie.events.trigger_lexicon import TriggerLexicon, get_first_words
from hybrid_ie.nlp.english.event_cues import DEFINITE_ARTICLE, PRESUPPOSING_PREPOSITIONS
from hybrid_ie.nlp.english.function_words import BE_FORMS
from hybrid_ie.nlp.grammar import find_subjects, get_ancestors, is_infinitive, is_passive
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.negation import is_negated
from hybrid_ie.nlp.phrases import build_phrase_from_offsets
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.schema.examples import Example
from hybrid_ie.schema.scenario import Qualifier, Scenario

MIN_QUALIFIED_FRACTION = 0.5
"""The fraction of an event's total argument confidence that must be in the scope of a cue."""
MAX_EVENT_CUE_DEPTH = 2
"""The number of a trigger's ancestors that are searched for a cue."""
MAX_FILLER_CUE_DEPTH = 3
"""The number of a filler's ancestors that are searched for a cue."""
MAX_AGENT_DEPTH = 2
"""The number of a filler's ancestors that may stand for it as the agent of a cue."""

_MODIFIER_LABELS = ("amod", "advmod", "compound")
_COMPLEMENT_LABELS = ("xcomp", "ccomp")
_SCOPE_BOUNDARIES = tuple(f"/{step}" for step in ("advcl", "relcl", *PRESUPPOSING_PREPOSITIONS))
"""The steps of a dependency path across which a cue does not qualify a trigger."""


@dataclass
class _Cues:
    """The cue words of one qualifier, as verb stems.

    Attributes:
        roles: The roles whose fillers it qualifies. If empty, it qualifies events.
        patient_stems: The cues that act on the event or filler, as in "police suspect [X]".
        agent_stems: The cues whose agent is the filler, as in "[X] claimed responsibility".
    """

    roles: set[str] = field(default_factory=set)
    patient_stems: set[str] = field(default_factory=set)
    agent_stems: set[str] = field(default_factory=set)

    def get_stems(self, sentence: Sentence, filler_head: int, cue: int) -> set[str]:
        """Return `agent_stems` if the filler is the agent of `cue`, or else `patient_stems`."""
        return self.agent_stems if _is_agent(sentence, filler_head, cue) else self.patient_stems


class QualifierDetector:
    """Finds which of a scenario's qualifiers apply to an event or a filler.

    Args:
        scenario: Declares the qualifiers.
        lexicon: The event triggers, which tell the event from the cue in an example.
        preprocessor: Parses the examples.

    Attributes:
        negation_exempt_stems: The cues of event qualifiers. An event in the scope of one, such as
            "deny", is reported with the qualifier instead of being dropped as negated.
    """

    def __init__(
        self, scenario: Scenario, lexicon: TriggerLexicon, preprocessor: Preprocessor
    ) -> None:
        self._cues_by_name = {
            name: _learn_cues(qualifier, lexicon, preprocessor)
            for name, qualifier in scenario.qualifiers.items()
        }
        self._event_stems_by_name = {
            name: cues.patient_stems for name, cues in self._cues_by_name.items() if not cues.roles
        }
        self.negation_exempt_stems = frozenset[str]().union(*self._event_stems_by_name.values())

    def find_event_qualifiers(self, arguments: Sequence[ArgumentPrediction]) -> tuple[str, ...]:
        """Return the qualifiers that hold for MIN_QUALIFIED_FRACTION of an event's `arguments`."""
        total_confidence = sum(argument.confidence for argument in arguments)
        if not total_confidence:
            return ()
        names = []
        for name, stems in self._event_stems_by_name.items():
            qualified_confidence = sum(
                argument.confidence for argument in arguments if _has_event_cue(argument, stems)
            )
            if qualified_confidence >= MIN_QUALIFIED_FRACTION * total_confidence:
                names.append(name)
        return tuple(names)

    def find_filler_qualifiers(
        self, role: str, head_tokens: Sequence[HeadToken]
    ) -> tuple[str, ...]:
        """Return the qualifiers of `role` that have a cue at any of an entity's `head_tokens`."""
        return tuple(
            name
            for name, cues in self._cues_by_name.items()
            if role in cues.roles
            and any(_has_filler_cue(sentence, head, cues) for sentence, head in head_tokens)
        )


def _has_event_cue(argument: ArgumentPrediction, stems: Container[str]) -> bool:
    """Return whether the trigger of `argument` is in the scope of a cue that is not negated."""
    sentence = argument.sentence
    trigger = argument.head if argument.trigger is None else argument.trigger
    return any(
        stem_verb(sentence.lower[token]) in stems and not is_negated(sentence, token)
        for token in _find_event_cue_candidates(sentence, trigger)
    )


def _has_filler_cue(sentence: Sentence, head: int, cues: _Cues) -> bool:
    """Return whether the filler at `head` is in the scope of a cue that is not negated."""
    return any(
        stem_verb(sentence.lower[token]) in cues.get_stems(sentence, head, token)
        and not is_negated(sentence, token)
        for token in _find_filler_cue_candidates(sentence, head)
    )


def _find_event_cue_candidates(sentence: Sentence, trigger: int) -> Iterator[int]:
    """Yield `trigger`, its modifiers and auxiliaries, and the ancestors whose scope it is in."""
    yield trigger
    yield from sentence.find_children(trigger, *_MODIFIER_LABELS, "aux")
    # An event is presupposed if it is a definite object ("denied the closure"), or is in an
    # adverbial or relative clause other than an infinitive. It occurred whatever the cue says.
    is_definite = sentence.lower[sentence.get_subtree_bounds(trigger)[0]] == DEFINITE_ARTICLE
    boundaries = () if is_infinitive(sentence, trigger) else _SCOPE_BOUNDARIES
    for path, ancestor in get_ancestors(sentence, trigger, MAX_EVENT_CUE_DEPTH):
        if (is_definite and "/dobj" in path) or any(boundary in path for boundary in boundaries):
            return
        yield ancestor


def _find_filler_cue_candidates(sentence: Sentence, head: int) -> Iterator[int]:
    """Yield the modifiers of the filler at `head`, and its nearest ancestors."""
    yield from sentence.find_children(head, *_MODIFIER_LABELS, "acl", "relcl")
    for _, ancestor in get_ancestors(sentence, head, MAX_FILLER_CUE_DEPTH):
        yield ancestor


def _is_agent(sentence: Sentence, head: int, cue: int) -> bool:
    """Return whether `cue` is a verb whose subject or "by" phrase contains the filler at `head`."""
    if not sentence.tags[cue].startswith("VB"):
        return False
    tokens = {head, *(ancestor for _, ancestor in get_ancestors(sentence, head, MAX_AGENT_DEPTH))}
    if is_passive(sentence, cue):
        agent_preposition = sentence.find_child(cue, "agent")
        return any(sentence.heads[token] == agent_preposition for token in tokens)
    return sentence.deps[cue] != "amod" and not tokens.isdisjoint(find_subjects(sentence, cue))


def _learn_cues(qualifier: Qualifier, lexicon: TriggerLexicon, preprocessor: Preprocessor) -> _Cues:
    """Return the cues in the examples and the `triggers` of `qualifier`."""
    cues = _Cues()
    examples = [Example.parse(markup) for markup in qualifier.examples]
    sentences = preprocessor.parse_texts([example.text for example in examples])
    semantic_classes = preprocessor.semantic_classes
    for example, sentence in zip(examples, sentences, strict=True):
        filler_heads = [
            build_phrase_from_offsets(sentence, span.start, span.end, semantic_classes).head
            for span in example.spans
        ]
        for cue in _find_example_cues(sentence, filler_heads, lexicon):
            stem = stem_verb(sentence.lower[cue])
            if not filler_heads or _is_event_cue(sentence, cue, lexicon):
                cues.patient_stems.add(stem)
                continue
            for span, head in zip(example.spans, filler_heads, strict=True):
                if cue in _find_filler_cue_candidates(sentence, head):
                    cues.roles.add(span.role)
                    cues.get_stems(sentence, head, cue).add(stem)

    # A listed word has no syntax, so it is a patient cue unless the examples have only agent cues.
    listed_stems = map(stem_verb, get_first_words(qualifier.triggers))
    if cues.agent_stems and not cues.patient_stems:
        cues.agent_stems.update(listed_stems)
    else:
        cues.patient_stems.update(listed_stems)
    return cues


def _find_example_cues(
    sentence: Sentence, filler_heads: Sequence[int], lexicon: TriggerLexicon
) -> list[int]:
    """Return the cue tokens of an example.

    The cue is the main predicate, as in "tried to close". If that is an event trigger, the cues
    are the modifiers of the triggers and fillers, as in "a failed merger", if there are any.
    """
    predicate = next(token for token, head in enumerate(sentence.heads) if token == head)
    if sentence.lower[predicate] in BE_FORMS:
        predicate = sentence.find_child(predicate, "acomp", "attr") or predicate
    triggers = [token for token, word in enumerate(sentence.lower) if lexicon.is_trigger(word)]
    modifiers = [
        child
        for token in (*triggers, *filler_heads)
        for child in sentence.find_children(token, *_MODIFIER_LABELS)
        if child not in triggers and sentence.tags[child].startswith(("VB", "JJ", "RB"))
    ]
    return modifiers if predicate in triggers and modifiers else [predicate]


def _is_event_cue(sentence: Sentence, cue: int, lexicon: TriggerLexicon) -> bool:
    """Return whether `cue` modifies a trigger or takes a clause, and so qualifies no filler."""
    if sentence.deps[cue] in _MODIFIER_LABELS:
        return lexicon.is_trigger(sentence.lower[sentence.heads[cue]])
    has_complement = sentence.find_child(cue, *_COMPLEMENT_LABELS) is not None
    return has_complement and not is_passive(sentence, cue)
