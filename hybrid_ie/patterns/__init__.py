"""Extraction patterns: their generator, notation, rules, files and matcher.

A pattern is a trigger word in one syntactic construction, with one slot for a filler, such as
`<subject> was kidnapped`. Its id is the same text with each word stemmed and tagged with its form:
`<subject> was kidnap/participle`. A rule assigns a role and an event type to a pattern.
"""
