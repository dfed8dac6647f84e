"""A learned strategy for joining a document's event mentions into events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import combinations

import numpy as np

from hybrid_ie.events.builder import EventBuilder
from hybrid_ie.events.clustering import RuleClusterer, has_cannot_link
from hybrid_ie.events.event_cluster import EventCluster, EventMention
from hybrid_ie.events.thresholds import DEFAULT_ROLE_THRESHOLD, DecisionThresholds
from hybrid_ie.features.mention_pairs import format_rule_feature
from hybrid_ie.features.versions import EVENT_PAIR_V1, EventPairFeatureSet
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.fitted import Fitted, store_as
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.predictions import DocumentPrediction
from hybrid_ie.schema.scenario import Scenario
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_logistic_solver

LOGISTIC_COST = 0.05
MIN_FEATURE_COUNT = 10
PRIOR_PAIR_COUNT = 60
"""Synthetic samples of each label that agree with the rules. They dominate if real ones are few."""
_NO_FOLD = -1


class PairwiseClusterer(Fitted, RuleClusterer):
    """Average-link clustering on the logits of a classifier of mention pairs.

    The rules' cannot-link constraints always hold: annotations often give a document one event,
    so an unconstrained classifier joins separate incidents. A scenario that declares `groups`
    (event types that are reported in one template) is clustered by the rules alone.
    """

    feature_set_: EventPairFeatureSet = store_as("feature_set")
    classifier_: LinearModel | None = store_as("classifier")
    """None in a model of format 1, which leaves clustering to the rules."""

    def fit_folds(
        self, predictions: Sequence[DocumentPrediction], training_set: TrainingSet
    ) -> list[PairwiseClusterer]:
        """Fit on `predictions`, which has one item for each document of `training_set`.

        Returns:
            FOLD_COUNT more clusterers, of which clusterer i was fitted without fold i.
        """
        self.feature_set_ = EVENT_PAIR_V1
        priors = [([format_rule_feature(label)], label, _NO_FOLD) for label in (True, False)]
        samples = [*priors * PRIOR_PAIR_COUNT, *self._label_pairs(predictions, training_set)]
        matrix = FeatureMatrix(
            (features for features, _, _ in samples), min_count=MIN_FEATURE_COUNT
        )
        labels = np.array([[label] for _, label, _ in samples])
        folds = np.array([fold for _, _, fold in samples])
        solver = make_logistic_solver(LOGISTIC_COST)
        self.classifier_ = matrix.fit(labels, solver)
        fold_clusterers = [copy(self) for _ in range(FOLD_COUNT)]
        for fold, clusterer in enumerate(fold_clusterers):
            clusterer.classifier_ = matrix.fit(labels, solver, folds != fold)
        return fold_clusterers

    def cluster_mentions(
        self, mentions: Sequence[EventMention], scenario: Scenario
    ) -> list[EventCluster]:
        """Merge the pair of clusters with the highest mean logit, while that is positive."""
        if self.classifier_ is None or scenario.groups:
            return super().cluster_mentions(mentions, scenario)
        logits = self.classifier_.decision_function(self.feature_set_.extract(mentions))
        logit_sums = np.zeros((len(mentions), len(mentions)))
        logit_sums[np.triu_indices(len(mentions), 1)] = logits[:, 0]
        logit_sums += logit_sums.T
        np.fill_diagonal(logit_sums, -np.inf)
        clusters = [[mention] for mention in mentions]
        while logit_sums.max(initial=0) > 0:
            sizes = np.array([len(cluster) or 1 for cluster in clusters])
            best_cell = int((logit_sums / np.outer(sizes, sizes)).argmax())
            target, source = sorted(divmod(best_cell, len(clusters)))
            if has_cannot_link(
                _merge_mentions(clusters[target]), _merge_mentions(clusters[source])
            ):
                logit_sums[target, source] = logit_sums[source, target] = -np.inf
                continue
            clusters[target], clusters[source] = clusters[target] + clusters[source], []
            logit_sums[:, target] = logit_sums[target] = logit_sums[target] + logit_sums[source]
            logit_sums[:, source] = logit_sums[source] = -np.inf
        return [_merge_mentions(cluster) for cluster in clusters if cluster]

    def _label_pairs(
        self, predictions: Sequence[DocumentPrediction], training_set: TrainingSet
    ) -> Iterator[tuple[list[str], bool, int]]:
        """Yield the features, label and fold of each mention pair whose label is unambiguous.

        Pseudo-labeled documents are skipped, because the rules clustered their events.
        """
        builder = EventBuilder(training_set.scenario, training_set.preprocessor, self)
        thresholds = DecisionThresholds.from_roles(training_set.roles, DEFAULT_ROLE_THRESHOLD)
        for index in np.flatnonzero(training_set.is_relevant & training_set.is_gold).tolist():
            document = training_set.parsed_documents[index]
            prediction = thresholds.filter_arguments(predictions[index])
            for mentions in builder.list_event_mentions(document, prediction):
                gold_events = [_find_gold_events(mention, training_set) for mention in mentions]
                for (left, right), features in zip(
                    combinations(gold_events, 2), self.feature_set_.extract(mentions), strict=True
                ):
                    if left and right and (left.isdisjoint(right) or len(left | right) == 1):
                        yield features, left == right, int(training_set.folds[index])


def _merge_mentions(mentions: Sequence[EventMention]) -> EventCluster:
    return EventCluster.from_clusters(sorted(mentions, key=lambda mention: mention.start))


def _find_gold_events(mention: EventMention, training_set: TrainingSet) -> set[int]:
    """Return the `id()` of each gold event that has the most of the mention's fillers."""
    filler_counts = Counter[int]()
    for argument in mention.arguments:
        gold_arguments = training_set.get_gold_arguments(argument.phrase, argument.role)
        filler_counts.update({id(gold.event) for gold in gold_arguments})
    max_count = max(filler_counts.values(), default=0)
    return {event_id for event_id, count in filler_counts.items() if count == max_count}
