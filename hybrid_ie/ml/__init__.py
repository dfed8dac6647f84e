"""Classifiers that run on NumPy alone and know nothing of text."""
