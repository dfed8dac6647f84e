"""The export of patterns to the format of spaCy's `DependencyMatcher`.

The export works on pattern ids, such as "<subject> was kidnap/participle". An id has one slot in
angle brackets, literal words, and inflected words written as "stem/form".
"""

from collections.abc import Iterable
from typing import Any

from hybrid_ie.nlp.english.function_words import BE_FORMS
from hybrid_ie.nlp.morphology import list_inflections
from hybrid_ie.patterns.rule import RejectedPatterns, Rule
from hybrid_ie.records import UNLABELED_ROLE

type Node = dict[str, Any]
"""The constraints on one token, and its relation to an earlier node."""

_DEPENDENCY_LABELS_BY_SLOT = {
    "<object>": ["dobj"],
    "<possessive>'s": ["poss"],
    "<modifier>": ["compound", "nmod"],
}


def dependency_patterns(patterns: Iterable[Rule]) -> dict[str, list[list[Node]]]:
    """Return the arguments of `DependencyMatcher.add` for the `patterns` that are not rejected.

    The last token of a match is the filler's head. Only each pattern's plain form is matched in
    an English pipeline's parse: conjunctions and relative clauses are not followed, and the
    filler's semantic class is not checked.

    Returns:
        The matcher patterns by name, such as "Victim: <subject> was kidnapped".
    """
    rules = list(patterns)
    return {
        f"{rule.role or UNLABELED_ROLE}: {rule.pattern}": [_build_nodes(rule.pattern.id)]
        for rule in RejectedPatterns(rules).filter_rules(rules)
    }


def _build_nodes(pattern_id: str) -> list[Node]:
    """Return the nodes that match one pattern, with the filler's node last."""
    terms = pattern_id.split()
    slot = next(term for term in terms if term.startswith("<"))
    words = [term for term in terms if term not in (slot, "was", "a")]
    is_passive = "/participle" in pattern_id
    if "was" in terms and not is_passive:
        return _build_copula_nodes(slot, words[0])
    return _build_trigger_nodes(slot, words, is_passive)


def _build_copula_nodes(slot: str, word: str) -> list[Node]:
    """Return the nodes for a pattern such as "<subject> was dead" or "victim was <object>"."""
    subject_labels, complement_labels = ["nsubj"], ["attr", "acomp"]
    if slot == "<subject>":
        slot_labels, word_labels = subject_labels, complement_labels
    else:
        slot_labels, word_labels = complement_labels, subject_labels
    nodes: list[Node] = []
    copula_id = _append_node(nodes, None, LOWER={"IN": sorted(BE_FORMS)})
    _append_node(nodes, copula_id, LOWER=_build_word_constraint(word), DEP={"IN": word_labels})
    _append_node(nodes, copula_id, DEP={"IN": slot_labels})
    return nodes


def _build_trigger_nodes(slot: str, words: list[str], is_passive: bool) -> list[Node]:
    """Return the nodes for a pattern whose root is a verb or a noun, the trigger."""
    preposition = None
    if slot == "<noun>":
        *words, preposition = words
    is_infinitive = words[0] == "to"
    trigger_word, *dependent_words = words[1:] if is_infinitive else words

    trigger_attributes: dict[str, Any] = {"LOWER": _build_word_constraint(trigger_word)}
    if is_passive and slot != "<subject>":  # A subject's label already shows the voice.
        trigger_attributes["TAG"] = "VBN"
    nodes: list[Node] = []
    trigger_id = _append_node(nodes, None, **trigger_attributes)

    # In "tried to kill <object>", the slot depends on the second verb, not on the trigger.
    governor_id = trigger_id
    for word in dependent_words:
        word_constraint = _build_word_constraint(word)
        if word.endswith("/base"):
            clause_labels = {"IN": ["xcomp", "advcl", "ccomp"]}
            governor_id = _append_node(nodes, governor_id, LOWER=word_constraint, DEP=clause_labels)
        elif word != "to":
            label = "dobj" if word.endswith("/noun") else "prt"
            _append_node(nodes, governor_id, LOWER=word_constraint, DEP=label)
    if is_infinitive:
        _append_node(nodes, trigger_id, LOWER="to", DEP="aux")

    if preposition:
        preposition_id = _append_node(nodes, governor_id, LOWER=preposition)
        _append_node(nodes, preposition_id, DEP="pobj")
    elif slot == "<subject>":
        _append_node(nodes, trigger_id, DEP="nsubjpass" if is_passive else "nsubj")
    else:
        _append_node(nodes, governor_id, DEP={"IN": _DEPENDENCY_LABELS_BY_SLOT[slot]})
    return nodes


def _append_node(nodes: list[Node], parent_id: str | None, **token_attributes: Any) -> str:
    """Append a child of the node `parent_id`, or the root if that is None, and return its id."""
    node_id = str(len(nodes))
    relation = {} if parent_id is None else {"LEFT_ID": parent_id, "REL_OP": ">"}
    nodes.append({**relation, "RIGHT_ID": node_id, "RIGHT_ATTRS": token_attributes})
    return node_id


def _build_word_constraint(word: str) -> dict[str, list[str]]:
    """Return a constraint that matches a literal word, or every spelling of "stem/form"."""
    stem, _, form = word.partition("/")
    return {"IN": list_inflections(stem, form) if form else [stem]}
