"""Metrics and error analysis that compare predicted events with gold (annotated) events."""
