"""Bootstrapping of patterns and document relevance from example sentences and unlabeled text.

A rival is another scenario or topic in the corpus, which the patterns must not drift into.
"""
