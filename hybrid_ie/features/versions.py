"""The feature sets that several systems share, in every released version, and their types."""

from collections.abc import Container, Iterator, Sequence

from hybrid_ie.arrays import FloatArray
from hybrid_ie.events.event_cluster import EventMention
from hybrid_ie.features.attributes import (
    ScoredCandidate,
    extract_event_type_features,
    extract_subevent_features,
)
from hybrid_ie.features.candidates import Candidate, find_candidates
from hybrid_ie.features.event_pairs import extract_event_pair_features
from hybrid_ie.features.feature_set import FeatureSet
from hybrid_ie.features.mention_pairs import NormalizedMention, extract_mention_pair_features
from hybrid_ie.features.passages import Passage
from hybrid_ie.features.phrases import extract_phrase_features, extract_tier_phrase_features
from hybrid_ie.features.sentences import extract_tier_sentence_features
from hybrid_ie.features.spans import SpanCandidate, list_span_candidates
from hybrid_ie.features.stacking import StackingFeatures, StackingInputs, build_stacking_features
from hybrid_ie.features.tokens import extract_ngrams
from hybrid_ie.features.triggers import (
    TriggerCandidate,
    extract_argument_features,
    extract_trigger_features,
)
from hybrid_ie.features.vectors import embed_candidates, embed_sentences
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.nlp.lexicon import Lexicon
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence

type CandidateSet = FeatureSet[[Sentence, SemanticClasses, Container[str]], list[Candidate]]
"""Finds the phrases and their patterns, given the non-nominal head types that count as phrases."""
type DocumentFeatureSet = FeatureSet[[Passage], list[str]]
type SentenceFeatureSet = FeatureSet[[list[str]], list[str]]
"""Takes the lowercase words of a sentence."""
type ParsedSentenceFeatureSet = FeatureSet[[Sentence, Sequence[Candidate]], list[str]]
type SentenceVectorSet = FeatureSet[[Sequence[list[str]], Lexicon, FloatArray], NamedColumns]
"""Takes the words of each sentence, the lexicon, and the projection of word vectors."""
type PhraseFeatureSet = FeatureSet[[Candidate], list[str]]
type PhraseVectorSet = FeatureSet[[Sequence[Candidate], Lexicon, FloatArray], NamedColumns]
"""Takes the candidates, the lexicon, and the projection of word vectors."""
type StackingFeatureSet = FeatureSet[[StackingInputs], StackingFeatures]
type SpanFeatureSet = FeatureSet[[Phrase, str], list[SpanCandidate]]
"""Takes a phrase and its role."""
type EventTypeFeatureSet = FeatureSet[[Sequence[ScoredCandidate]], Iterator[list[str]]]
type SubeventFeatureSet = FeatureSet[[ScoredCandidate], list[str]]
type MentionPairFeatureSet = FeatureSet[[NormalizedMention, NormalizedMention, str], list[str]]
"""Takes a mention, its possible antecedent, and their role."""
type EventPairFeatureSet = FeatureSet[[Sequence[EventMention]], Iterator[list[str]]]
type ArgumentFeatureSet = FeatureSet[[TriggerCandidate, Phrase], list[str]]
type TriggerFeatureSet = FeatureSet[[TriggerCandidate, FloatArray, Sequence[str]], list[str]]
"""Takes a trigger, the probabilities of its arguments, and the role of each of their columns."""

CANDIDATES_V1: CandidateSet = FeatureSet("candidates", 1, find_candidates)
DOCUMENT_V1: DocumentFeatureSet = FeatureSet("document", 1, Passage.extract_stems)
SENTENCE_V1: SentenceFeatureSet = FeatureSet("sentence", 1, extract_ngrams)
SENTENCE_VECTOR_V1: SentenceVectorSet = FeatureSet("sentence-vector", 1, embed_sentences)
PHRASE_V1: PhraseFeatureSet = FeatureSet("phrase", 1, extract_phrase_features)
PHRASE_VECTOR_V1: PhraseVectorSet = FeatureSet("phrase-vector", 1, embed_candidates)
STACKING_V1: StackingFeatureSet = FeatureSet("stacking", 1, build_stacking_features)
SPAN_V1: SpanFeatureSet = FeatureSet("span", 1, list_span_candidates)
EVENT_TYPE_V1: EventTypeFeatureSet = FeatureSet("event-type", 1, extract_event_type_features)
SUBEVENT_V1: SubeventFeatureSet = FeatureSet("subevent", 1, extract_subevent_features)
MENTION_PAIR_V1: MentionPairFeatureSet = FeatureSet(
    "mention-pair", 1, extract_mention_pair_features
)
EVENT_PAIR_V1: EventPairFeatureSet = FeatureSet("event-pair", 1, extract_event_pair_features)

# For the baseline in the style of the ACE (Automatic Content Extraction) task: Grishman 2010.
ACE_ARGUMENT_V1: ArgumentFeatureSet = FeatureSet("ace-argument", 1, extract_argument_features)
ACE_TRIGGER_V1: TriggerFeatureSet = FeatureSet("ace-trigger", 1, extract_trigger_features)

# For the baseline named TIER: Huang & Riloff 2011.
TIER_PHRASE_V1: PhraseFeatureSet = FeatureSet("tier-phrase", 1, extract_tier_phrase_features)
TIER_SENTENCE_V1: ParsedSentenceFeatureSet = FeatureSet(
    "tier-sentence", 1, extract_tier_sentence_features
)
