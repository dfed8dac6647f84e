"""The estimators that score candidate arguments, their registry and their file format."""
