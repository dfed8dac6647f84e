"""The sequence of steps that turns a document's predicted arguments into its events."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property

from hybrid_ie.events.clustering import EventClusterer
from hybrid_ie.events.conversion import EventConverter
from hybrid_ie.events.entity_index import EntityIndex
from hybrid_ie.events.event_cluster import EventCluster
from hybrid_ie.events.event_mentions import build_event_mentions
from hybrid_ie.events.filters import ArgumentFilter
from hybrid_ie.events.groups import merge_grouped_events
from hybrid_ie.events.normalizers import get_reference_date, normalize_arguments
from hybrid_ie.events.qualifiers import QualifierDetector
from hybrid_ie.events.quantities import QuantityExtractor
from hybrid_ie.events.subevents import Conditioning, find_nearest_event, find_parent_event
from hybrid_ie.events.thresholds import passes_document_threshold
from hybrid_ie.events.time_and_location import TimeAndLocationSelector
from hybrid_ie.events.trigger_lexicon import TriggerLexicon
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.seeds import Seed, build_event_seeds
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction, split_into_chunks
from hybrid_ie.records import Event, Result
from hybrid_ie.schema.scenario import Scenario

MAX_QUANTITY_SENTENCE_DISTANCE = 1
"""A quantity that counts no filler, and is farther than this from every event, is unrelated."""


class EventBuilder:
    """Assembles predicted arguments into the events that a scenario defines.

    For each chunk of a document, it:

    1. normalizes values, and removes arguments that are negated or have a competing cause;
    2. groups the arguments into entities and into event mentions;
    3. clusters the event mentions, and drops the clusters below `document_threshold`;
    4. attaches sub-events, quantities and untyped arguments to the nearest clusters;
    5. converts the clusters into events, and joins the members of groups.

    The scenario's examples are parsed on first use, so construction does not load the parser.

    Args:
        scenario: The event types, roles, qualifiers and groups.
        preprocessor: Parses the examples, and the sentences that may hold a quantity.
        clusterer: Decides which event mentions report the same event.
        conditioning: The condition under which a sub-event is reported.
        document_threshold: The τ of `passes_document_threshold` (Grishman 2010).
        trained_roles: The roles that a model fills. No date, place or number is found for them
            by rule, but their fillers are still normalized.
    """

    def __init__(
        self,
        scenario: Scenario,
        preprocessor: Preprocessor,
        clusterer: EventClusterer,
        *,
        conditioning: Conditioning = Conditioning.TWO_STAGE,
        document_threshold: float = 0.0,
        trained_roles: Collection[str] = (),
    ) -> None:
        self.scenario = scenario
        self.preprocessor = preprocessor
        self.conditioning = conditioning
        self.document_threshold = document_threshold
        self._clusterer = clusterer
        self._trained_roles = trained_roles
        self._subevent_types = scenario.subevent_types

    @cached_property
    def qualifiers(self) -> QualifierDetector:
        """The detector of the scenario's qualifiers."""
        return QualifierDetector(self.scenario, self._trigger_lexicon, self.preprocessor)

    @cached_property
    def quantities(self) -> QuantityExtractor:
        """The extractor of the number roles that no model fills."""
        seeds = [seed for seed in self._seeds if seed.role not in self._trained_roles]
        return QuantityExtractor(self.scenario, seeds, self.preprocessor)

    @cached_property
    def _seeds(self) -> list[Seed]:
        return build_event_seeds(self.scenario, self.preprocessor)

    @cached_property
    def _trigger_lexicon(self) -> TriggerLexicon:
        return TriggerLexicon(self.scenario, self._seeds, self.preprocessor.lexicon)

    @cached_property
    def _argument_filter(self) -> ArgumentFilter:
        return ArgumentFilter(
            self.scenario,
            self.conditioning,
            self._trigger_lexicon,
            self.qualifiers,
            self.preprocessor.semantic_classes,
        )

    @cached_property
    def _converter(self) -> EventConverter:
        selector = TimeAndLocationSelector(self.scenario, self._seeds)
        return EventConverter(self.qualifiers, selector, self._trained_roles)

    def can_start_event(self, argument: ArgumentPrediction) -> bool:
        """Return whether `argument` is evidence of an essential event, and not of a sub-event."""
        return argument.can_start_event(self._subevent_types)

    def build_results(
        self, documents: Sequence[ParsedDocument], predictions: Sequence[DocumentPrediction]
    ) -> list[Result]:
        """Return the result of each of `documents`, given its entry in `predictions`.

        Sentences that may hold a quantity are parsed here, in one batch for all the documents.
        """
        event_predictions = {
            document: prediction
            for document, prediction in zip(documents, predictions, strict=True)
            if self._can_have_event(prediction)
        }
        quantity_indices = {
            document: self.quantities.find_candidate_sentences(document)
            for document in event_predictions
        }
        self.preprocessor.parse_sentences(
            [
                (document, index)
                for document in event_predictions
                for index in quantity_indices[document]
            ]
        )
        events_by_document: dict[ParsedDocument, list[Event]] = defaultdict(list)
        for document, (relevance, arguments) in event_predictions.items():
            reference_date = get_reference_date(document.document)
            for chunk_indices, chunk_arguments in split_into_chunks(arguments, len(document)):
                quantity_sentences = [
                    document.sentences[index]
                    for index in quantity_indices[document]
                    if index in chunk_indices
                ]
                events_by_document[document] += self._build_chunk_events(
                    document, relevance, chunk_arguments, quantity_sentences, reference_date
                )
        return [
            Result(document.document.id, prediction.relevance, tuple(events_by_document[document]))
            for document, prediction in zip(documents, predictions, strict=True)
        ]

    def list_event_mentions(
        self, document: ParsedDocument, prediction: DocumentPrediction
    ) -> Iterator[list[EventCluster]]:
        """Yield the event mentions of each chunk of `document`, to train a clusterer on."""
        reference_date = get_reference_date(document.document)
        for _, chunk_arguments in split_into_chunks(prediction.arguments, len(document)):
            arguments = self._prepare_arguments(chunk_arguments, reference_date)
            entity_index = EntityIndex(arguments, document, self.preprocessor.semantic_classes)
            yield self._build_event_mentions(arguments, entity_index, reference_date)

    def _can_have_event(self, prediction: DocumentPrediction) -> bool:
        if self.conditioning == Conditioning.NONE:
            return bool(prediction.arguments)
        return any(map(self.can_start_event, prediction.arguments))

    def _build_chunk_events(
        self,
        document: ParsedDocument,
        relevance: float,
        chunk_arguments: Sequence[ArgumentPrediction],
        quantity_sentences: Sequence[Sentence],
        reference_date: date | None,
    ) -> list[Event]:
        """Return the events of one chunk, by the steps that the class docstring lists."""
        arguments = self._prepare_arguments(chunk_arguments, reference_date)
        if self._argument_filter.has_only_subevents(arguments, document):
            return []
        entity_index = EntityIndex(arguments, document, self.preprocessor.semantic_classes)
        mentions = self._build_event_mentions(arguments, entity_index, reference_date)
        clusters = [
            cluster
            for cluster in self._clusterer.cluster_mentions(mentions, self.scenario)
            if passes_document_threshold(cluster.confidence, relevance, self.document_threshold)
        ]
        unattached_arguments = [
            *(argument for argument in arguments if not self.can_start_event(argument)),
            *self._find_quantities(quantity_sentences, arguments, clusters),
        ]
        self._attach_arguments(unattached_arguments, clusters, entity_index)
        events_by_cluster = {
            cluster: self._converter.convert_cluster(cluster, entity_index) for cluster in clusters
        }
        return list(merge_grouped_events(events_by_cluster, self.scenario.groups))

    def _prepare_arguments(
        self, arguments: Sequence[ArgumentPrediction], reference_date: date | None
    ) -> list[ArgumentPrediction]:
        """Return `arguments` with values and corrected types, less those that are filtered out."""
        normalized_arguments = normalize_arguments(arguments, self.scenario.roles, reference_date)
        typed_arguments = self._argument_filter.apply_trigger_types(normalized_arguments)
        return self._argument_filter.filter_arguments(typed_arguments)

    def _build_event_mentions(
        self,
        arguments: Sequence[ArgumentPrediction],
        entity_index: EntityIndex,
        reference_date: date | None,
    ) -> list[EventCluster]:
        return build_event_mentions(
            filter(self.can_start_event, arguments),
            entity_index.entity_ids,
            reference_date,
            self.preprocessor.semantic_classes,
            split_by_trigger=self._clusterer.splits_by_trigger(self.scenario),
        )

    def _find_quantities(
        self,
        sentences: Sequence[Sentence],
        arguments: Sequence[ArgumentPrediction],
        clusters: Sequence[EventCluster],
    ) -> list[ArgumentPrediction]:
        """Return the new quantities in `sentences` that count a filler or are near a cluster."""
        existing_fillers = {(argument.position, argument.role) for argument in arguments}
        filler_positions = {argument.position for argument in arguments}

        def is_related(quantity: ArgumentPrediction) -> bool:
            return quantity.position in filler_positions or any(
                cluster.compute_sentence_distance(quantity) <= MAX_QUANTITY_SENTENCE_DISTANCE
                for cluster in clusters
            )

        quantities = [
            quantity
            for sentence in sentences
            for quantity in self.quantities.find_arguments(sentence, filler_positions)
            if (quantity.position, quantity.role) not in existing_fillers and is_related(quantity)
        ]
        return self._argument_filter.filter_arguments(quantities)

    def _attach_arguments(
        self,
        arguments: Sequence[ArgumentPrediction],
        clusters: list[EventCluster],
        entity_index: EntityIndex,
    ) -> None:
        """Add each sub-event argument to its parent cluster, and each other one to the nearest.

        Under Conditioning.NONE, a sub-event with no parent is appended to `clusters` as a new
        event, unless it is only a quantity.
        """
        is_unconditioned = self.conditioning == Conditioning.NONE
        # These are added last, so that one attachment does not change the distances of the next.
        pending_attachments: list[tuple[ArgumentPrediction, EventCluster]] = []
        for argument in arguments:
            candidates = self._select_compatible_clusters(argument, clusters)
            if argument.event_type not in self._subevent_types:
                if nearest_cluster := find_nearest_event(argument, candidates):
                    pending_attachments.append((argument, nearest_cluster))
            elif parent := find_parent_event(argument, candidates, self.conditioning):
                parent.subevents.append(argument)
            elif is_unconditioned and argument.role not in self.quantities.roles:
                clusters.append(EventCluster.from_subevent(argument, self.scenario.name))
        for argument, cluster in pending_attachments:
            cluster.add_argument(argument, entity_index.entity_ids.get(argument))

    def _select_compatible_clusters(
        self, argument: ArgumentPrediction, clusters: Sequence[EventCluster]
    ) -> Sequence[EventCluster]:
        """Return the `clusters` of the argument's event type, or of a type that it requires.

        An argument with no declared event type is compatible with every cluster.
        """
        event_type = self.scenario.events.get(argument.event_type or "")
        if event_type is None:
            return clusters
        compatible_types = event_type.requires or (argument.event_type,)
        return [cluster for cluster in clusters if cluster.type in compatible_types]
