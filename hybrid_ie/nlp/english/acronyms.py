"""The words of a name that its acronym omits."""

ACRONYM_STOP_WORDS = frozenset("of for and the de del la".split())
"""Includes the Spanish particles that English news keeps in the names of organizations."""
