"""Convert text to sentences, dependency parses, noun phrases and semantic classes.

Throughout this package a token is an integer: its index in a `Sentence`. Parameters named
`token`, `head`, `verb` or `noun` are such indices. An offset is a character index in a text.
Tags are Penn Treebank tags, and dependency labels are those of spaCy's English pipelines.
"""
