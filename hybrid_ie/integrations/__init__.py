"""Adapters for spaCy pipelines, spaCy's DependencyMatcher and pandas."""
