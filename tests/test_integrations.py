"""Export to pandas and to spaCy's DependencyMatcher."""

import pytest
import spacy
from spacy.matcher import DependencyMatcher
from test_generator import SHAPE_CASES

import hybrid_ie
from hybrid_ie import PatternSet
from hybrid_ie.nlp.parser import get_pipeline_directory


@pytest.fixture(scope="module")
def english_pipeline():
    return spacy.load(get_pipeline_directory())


def test_results_convert_to_a_dataframe(builtin_extractor):
    texts = ["Terrorists bombed the embassy. The weather was mild in the capital.", "Rain fell."]
    results = list(builtin_extractor.extract(texts))
    event_frame = hybrid_ie.to_dataframe(results)
    assert event_frame[["id", "event", "PerpInd"]].values.tolist() == [
        ["1", "bombing", "Terrorists"]
    ]
    filler_frame = hybrid_ie.to_dataframe(results, "fillers")
    assert filler_frame["filler"].tolist() == ["Terrorists", "embassy"]


@pytest.mark.parametrize(("text", "pattern", "expected_head"), SHAPE_CASES)
def test_exported_pattern_matches_the_filler_head(english_pipeline, text, pattern, expected_head):
    matcher = DependencyMatcher(english_pipeline.vocab, validate=True)
    for name, nodes in hybrid_ie.dependency_patterns(PatternSet.parse(pattern)).items():
        matcher.add(name, nodes)
    doc = english_pipeline(text)
    assert {doc[token_indices[-1]].text for _, token_indices in matcher(doc)} == {expected_head}


def test_export_omits_a_pattern_that_is_rejected_in_its_role_or_in_every_role():
    lines = [
        "<subject> was kidnapped | Victim",
        "<subject> was kidnapped | Target | | rejected",
        "bombed <object> | Target",
        "bombed <object> | | | rejected",
    ]
    exported_patterns = hybrid_ie.dependency_patterns(iter(PatternSet.parse("\n".join(lines))))
    assert list(exported_patterns) == ["Victim: <subject> was kidnapped"]
