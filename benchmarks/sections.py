"""The benchmark function behind each generated section of docs/benchmarks.md."""

from collections.abc import Callable

from benchmarks import (
    bootstrapping,
    built_in,
    comparison,
    encoder,
    events,
    file_formats,
    models,
    natural_scenarios,
    rows,
    rules,
    speed,
    values,
)
from benchmarks.corpora import Corpora

SECTIONS: dict[str, Callable[[Corpora], str]] = {
    "rows.rows": rows.measure_row_accuracy,
    "systems.accuracy_and_speed": comparison.measure_accuracy_and_speed,
    "rules.rules": rules.measure_rule_accuracy,
    "rules.rule_background": rules.measure_background_effect,
    "rules.top_patterns": rules.list_top_patterns,
    "learned.default": models.measure_default_system,
    "encoder.gain": encoder.measure_encoder_gain,
    "encoder.teaching": encoder.measure_distillation,
    "systems.mistakes": comparison.measure_mistake_costs,
    "learned.table3": models.reproduce_tier_table,
    "learned.learning_curve": models.measure_learning_curve,
    "learned.pattern_features": models.measure_pattern_features,
    "learned.calibration": models.measure_calibration,
    "learned.gates": models.measure_pruning_loss,
    "events.subevents": events.measure_conditioning,
    "events.document_model": events.measure_document_model,
    "events.narrow": events.measure_ace_system,
    "details.details": values.measure_values_and_qualifiers,
    "built_in.built_in": built_in.measure_built_in_model,
    "bootstrapping.ranking": bootstrapping.measure_document_ranking,
    "bootstrapping.hybrid_loop": bootstrapping.measure_pseudo_label_training,
    "bootstrapping.review": bootstrapping.measure_simulated_review,
    "natural.drift": natural_scenarios.measure_semantic_drift,
    "natural.siblings": natural_scenarios.measure_sibling_types,
    "speed.speed": speed.measure_command_speed,
    "speed.small_jobs": speed.measure_small_jobs,
    "encoder.costs": encoder.measure_encoder_costs,
    "speed.scale": speed.measure_scaling,
    "rules.matching": rules.measure_matching_speed,
    "reading.reading": file_formats.measure_format_speed,
}
"""Each function returns Markdown. Its name here is used on the command line and in the page."""
