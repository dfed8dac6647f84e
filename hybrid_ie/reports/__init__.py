"""Presentation of results, patterns, models and scores as terminal tables, JSON and HTML pages."""
