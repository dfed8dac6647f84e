"""Upgrading the model.json of each earlier format to the next one.

Formats 1 and 2 stored columns by position. The lists here record the order that they had, so they
must never be derived from the current feature code.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.models.overrides import select_reviewed_rules
from hybrid_ie.patterns.pattern_set import PatternSet

MODEL_FORMAT = 3

type Json = dict[str, Any]

_SEMANTIC_CLASSES = """person organization place facility vehicle weapon technology information
money time quantity substance object organism disease body event abstraction nationality unknown
pronoun""".split()
_INDICATORS = """name nsubj nsubjpass dobj pobj appos conj compound poss attr nmod nummod NN NNS NNP
NNPS CD PRP VB VBG agent patient modifier possessive in at on with from to against for
near""".split()
_CONTEXT_BAGS = """premodifiers postmodifiers agent_triggers patient_triggers other_triggers
ancestors window sentence""".split()
_SENTENCE_COLUMNS = [f"sentence[{index}]" for index in range(128)]
_PHRASE_COLUMNS = [
    *(f"head[{index}]" for index in range(128)),
    *(f"{bag}[{index}]" for bag in _CONTEXT_BAGS for index in range(64)),
    *(f"is_{name}" for name in [*_SEMANTIC_CLASSES, *_INDICATORS]),
]
_STACKING_COLUMNS = """document sentence previous_sentence next_sentence max_sentence
max_lead_sentence mean_sentence sentence_position sentence_count rule_confidence role_word_score
conditional_score phrase joint role_sentence max_role_sentence entity_max_joint entity_sum_joint
other_mentions_sum_joint entity_mean_phrase entity_max_sentence entity_max_joint_by_relevance
entity_share_of_passage_max mention_count passage_max_joint passage_sum_joint passage_other_roles
sentence_other_roles phrase_other_roles entity_other_roles sibling_max_joint parent_phrase is_name
semantic_class""".split()
_ENCODER_FILLER_COLUMNS = ["cascade", "head", "entity_max_head", "sentence", "document"]

_VALIDATION_METHODS = {
    "5-fold cross-validation": "cross_validation",
    "a held-out fifth": "held_out_fold",
    "the tuning documents": "validation_set",
}
_COUNT_NAMES = {
    "documents keyed by patterns": "pseudo_labeled_documents",
    "documents with guessed keys": "pseudo_labeled_documents",
    "of those, with events": "pseudo_labeled_documents_with_events",
    "documents left in doubt": "unlabeled_documents_excluded",
    "documents left out, with no keys and no sure guess": "unlabeled_documents_excluded",
    "positive sentences": "positive_sentences",
    "event narratives": "event_narratives",
}


def migrate_contents(contents: Json) -> Json:
    """Return the decoded model.json `contents` in the current format.

    Raises:
        InputError: If a newer version wrote it.
    """
    file_format = msgspec.convert(contents["format"], int)
    if file_format > MODEL_FORMAT:
        raise InputError(
            f"a newer hybrid-ie made this model: its format is {file_format}, and this version "
            f"reads up to {MODEL_FORMAT}. Upgrade to use it."
        )
    for source_format in range(file_format, MODEL_FORMAT):
        contents = _MIGRATIONS[source_format](contents)
    return contents


def _migrate_format_1(contents: Json) -> Json:
    """Format 2 added three optional components to the default system."""
    parts = {"coreference": None, "grouping": None, "joining": None} | contents["parts"]
    return contents | {"format": 2, "parts": parts}


def _migrate_format_2(contents: Json) -> Json:
    """Format 3 names every field, column and feature set."""
    if int(contents["features"].rpartition("/")[2]) > 1:
        raise InputError(
            f"a newer hybrid-ie made this model ({contents['features']}). Upgrade to use it."
        )
    scenario, training, decisions = (
        contents["scenario"],
        contents["training"],
        contents["decisions"],
    )
    patterns = PatternSet.parse(contents["patterns"] or "")
    scorer = _SCORER_MIGRATIONS[contents["parts"]["type"]](contents["parts"])
    if contents["parts"]["type"] == "Layered":
        feature_patterns = patterns if contents["patterns_are_features"] else PatternSet(())
        scorer["feature_patterns"] = feature_patterns.to_text()
        scorer["role_word_scenario"] = msgspec.to_builtins(patterns.scenario) or scenario
    scorer["preprocessor"] = {"parser": contents["parser"], "ignore_case": contents["caseless"]}
    return {
        "format": 3,
        "system": contents["system"],
        "hyperparameters": _migrate_hyperparameters(contents["parts"]),
        "scenario": scenario,
        "reviewed_patterns": select_reviewed_rules(patterns).to_text(),
        "thresholds": {
            "roles": decisions["thresholds"],
            "document": decisions["document_threshold"],
        },
        "training": {
            "document_count": training["documents"],
            "unaligned_annotations": training["missing_keys"],
            "validation_method": _VALIDATION_METHODS[training["scored_on"]],
            "scores": training["scores"],
            "counts": {_COUNT_NAMES[name]: count for name, count in training["counts"].items()},
        },
        "scorer": scorer,
    }


def _migrate_hyperparameters(parts: Json) -> Json:
    """Return the two scopes of a TIER variant. No other hyperparameter was stored."""
    scopes = [parts.get(name, "no") for name in ("event_sentences", "role_sentences")]
    if scopes == ["no", "no"]:
        return {}
    event_scope, role_scope = ("none" if scope == "no" else scope for scope in scopes)
    return {"event_sentence_scope": event_scope, "role_sentence_scope": role_scope}


def _migrate_cascade(parts: Json) -> Json:
    roles, trees = parts["roles"], parts["entity"]
    scorer = {
        "pruning": parts["gate"],
        "document": _migrate_document_stage(parts),
        "sentence": {
            "roles": roles,
            "feature_set": "sentence/1",
            "vector_set": "sentence-vector/1",
            "projection": parts["axes"],
            "classifier": _migrate_ensemble(parts["sentence"], _SENTENCE_COLUMNS),
            "relevance_calibrator": _migrate_calibrator(parts["story_calibration"]),
        },
        "phrase": {
            "candidate_set": "candidates/1",
            "extra_head_types": parts["other_kinds"],
            "feature_set": "phrase/1",
            "vector_set": "phrase-vector/1",
            "classifier": _migrate_ensemble(parts["phrase"], _PHRASE_COLUMNS),
            "conditional_classifier": _migrate_linear(parts["phrase_in_event"]),
        },
        "entity": {
            "feature_set": "stacking/1",
            "semantic_classes": _SEMANTIC_CLASSES,
            "classifier": {
                "feature_names": [*_STACKING_COLUMNS, *(f"role={role}" for role in roles)],
                "roots": trees["roots"],
                "split_features": trees["feature"],
                "split_thresholds": trees["threshold"],
                "children": trees["children"],
                "leaf_values": trees["value"],
                "max_depth": trees["depth"],
                "intercept": trees["bias"],
            },
            "blend_weight": parts["trust"],
        },
        "attributes": _migrate_attribute_stage(parts["details"]),
        "coreference": {
            "feature_set": "mention-pair/1",
            "classifier": parts["coreference"] and _migrate_linear(parts["coreference"]),
        },
        "event_clustering": {
            "feature_set": "event-pair/1",
            "classifier": parts["grouping"] and _migrate_linear(parts["grouping"]),
        },
    }
    if joining := parts["joining"]:
        scorer["encoder"] = {
            "encoder": joining["encoder"],
            "event_types": parts["details"]["types"],
            "filler_features": _ENCODER_FILLER_COLUMNS,
            "filler_calibrator": _migrate_calibrator(joining["filler"]),
            "relevance_calibrator": _migrate_calibrator(joining["relevance"]),
        }
        scorer["encoder_attributes"] = {
            "span_calibrator": _migrate_calibrator(joining["span"]),
            "event_type_calibrator": _migrate_calibrator(joining["event_type"]),
        }
    return scorer


def _migrate_layered_baseline(parts: Json) -> Json:
    return {
        "roles": parts["roles"],
        "candidate_set": "candidates/1",
        "document_feature_set": "document/1",
        "document_classifier": _migrate_linear(parts["document"]),
        "sentence_feature_set": "tier-sentence/1",
        "sentence_classifier": _migrate_linear(parts["sentence"]),
        "phrase_feature_set": "tier-phrase/1",
        "phrase_classifier": _migrate_linear(parts["phrase"]),
        "attributes": _migrate_attribute_stage(parts["details"]),
    }


def _migrate_pattern_baseline(parts: Json) -> Json:
    scorer = {"patterns": parts["patterns"]}
    if parts["sentence"]:
        scorer["sentence_feature_set"] = "sentence/1"
        scorer["sentence_classifier"] = _migrate_linear(parts["sentence"])
    return scorer


def _migrate_ace(parts: Json) -> Json:
    return {
        "roles": parts["roles"],
        "event_types_by_stem": parts["types"],
        "candidate_set": "candidates/1",
        "extra_head_types": parts["other_kinds"],
        "role_by_pattern": parts["patterns"],
        "argument_feature_set": "ace-argument/1",
        "argument_classifier": _migrate_linear(parts["argument"]),
        "trigger_feature_set": "ace-trigger/1",
        "trigger_classifier": _migrate_linear(parts["event"]),
        "document": _migrate_document_stage(parts),
    }


def _migrate_document_stage(parts: Json) -> Json:
    return {
        "feature_set": "document/1",
        "classifier": _migrate_linear(parts["document"]),
        "calibrator": _migrate_calibrator(parts["document_calibration"]),
    }


def _migrate_attribute_stage(details: Json) -> Json:
    return {
        "event_types": details["types"],
        "subevent_types": details["subevent_types"],
        "span_feature_set": "span/1",
        "span_classifier": _migrate_linear(details["span"]),
        "event_type_feature_set": "event-type/1",
        "event_type_classifier": _migrate_linear(details["event_type"]),
        "event_type_calibrator": _migrate_calibrator(details["type_calibration"]),
        "subevent_feature_set": "subevent/1",
        "subevent_classifier": _migrate_linear(details["subevent"]),
        "subevent_calibrator": _migrate_calibrator(details["subevent_calibration"]),
    }


def _migrate_ensemble(layer: Json, column_names: list[str]) -> Json:
    network = layer["network"]
    return {
        "linear": _migrate_linear(layer["linear"]),
        "network": {
            "feature_names": column_names,
            "hidden_weights": network["hidden"],
            "hidden_intercept": network["hidden_bias"],
            "output_weights": network["output"],
            "output_intercept": network["output_bias"],
        },
        "calibrator": _migrate_calibrator(layer["calibration"]),
    }


def _migrate_linear(linear: Json) -> Json:
    return {
        "feature_names": linear["features"],
        "weights": linear["weights"],
        "intercept": linear["bias"],
        "normalizes_length": linear["normalized"],
    }


def _migrate_calibrator(calibration: Json) -> Json:
    return {"coefficients": calibration["slopes"], "intercept": calibration["offsets"]}


_MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _migrate_format_1, 2: _migrate_format_2}
_SCORER_MIGRATIONS: dict[str, Callable[[Json], Json]] = {
    "Layered": _migrate_cascade,
    "Tier": _migrate_layered_baseline,
    "Glacier": _migrate_layered_baseline,
    "PatternBaseline": _migrate_pattern_baseline,
    "Narrow": _migrate_ace,
}
"""By the type tag of the "parts" table of formats 1 and 2."""
