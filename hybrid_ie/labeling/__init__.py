"""Labelers, which give pseudo-labels to unannotated documents."""
