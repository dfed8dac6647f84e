"""Turn English news into a table of events, with a readable reason for every row."""

lazy from hybrid_ie.errors import InputError as InputError
lazy from hybrid_ie.evaluation.cooccurrence import natural_scenarios as natural_scenarios
lazy from hybrid_ie.evaluation.error_analysis import mistake_costs as mistake_costs
lazy from hybrid_ie.evaluation.error_analysis import mistakes as mistakes
lazy from hybrid_ie.evaluation.scores import evaluate as evaluate
lazy from hybrid_ie.explanation import why as why
lazy from hybrid_ie.induction.autoslog import induce as induce
lazy from hybrid_ie.induction.bootstrapping.bootstrap import bootstrap as bootstrap
lazy from hybrid_ie.integrations.dependency_patterns import (
    dependency_patterns as dependency_patterns,
)
lazy from hybrid_ie.integrations.frames import to_dataframe as to_dataframe
lazy from hybrid_ie.io.columns import Columns as Columns
lazy from hybrid_ie.io.results import save_results as save_results
lazy from hybrid_ie.io.sources import read_documents as read_documents
lazy from hybrid_ie.io.sources import read_results as read_results
lazy from hybrid_ie.io.sources import stream_documents as stream_documents
lazy from hybrid_ie.labeling.labeler import Labeler as Labeler
lazy from hybrid_ie.loading import load as load
lazy from hybrid_ie.models.model import Model as Model
lazy from hybrid_ie.parallel import Workers as Workers
lazy from hybrid_ie.patterns.inspection import inspect as inspect
lazy from hybrid_ie.patterns.pattern_set import PatternSet as PatternSet
lazy from hybrid_ie.pipeline import Extractor as Extractor
lazy from hybrid_ie.project_template import init as init
lazy from hybrid_ie.records import Annotation as Annotation
lazy from hybrid_ie.records import Document as Document
lazy from hybrid_ie.records import Event as Event
lazy from hybrid_ie.records import Evidence as Evidence
lazy from hybrid_ie.records import Mention as Mention
lazy from hybrid_ie.records import Result as Result
lazy from hybrid_ie.reports.pages import save_evaluation_page as save_evaluation_page
lazy from hybrid_ie.reports.pages import save_pattern_page as save_pattern_page
lazy from hybrid_ie.review import Review as Review
lazy from hybrid_ie.schema.scenario import Scenario as Scenario
lazy from hybrid_ie.training.train import train as train

__all__ = [name for name in globals() if not name.startswith("_")]
