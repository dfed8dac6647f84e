"""Test sentence segmentation, preprocessing, semantic similarity and the parse cache."""

import pickle
import textwrap

import pytest
from conftest import extract_events, get_fillers, load_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid_ie import Document, InputError, Mention
from hybrid_ie.nlp.alignment import GoldAligner
from hybrid_ie.nlp.cache import ParseCache
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.segmentation import MAX_SENTENCE_LENGTH, split_sentences
from hybrid_ie.nlp.sentence import Parse

TEXT_FRAGMENTS = [
    "Rebels", "KILLED", "İ", "ß", "Dr.", "the", "mayor", ".", "“", "😀",
    " ", "  ", "\n", "\r\n", "\n\n", "\xa0", "\t", "\u200b",
]  # fmt: skip
IRREGULAR_TEXTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=25).map("".join)


def remove_whitespace(text):
    return "".join(text.split())


@given(IRREGULAR_TEXTS | st.text())
def test_sentences_cover_every_non_whitespace_character(text):
    sentence_texts = [text[start:end] for start, end in split_sentences(text)]
    assert remove_whitespace("".join(sentence_texts)) == remove_whitespace(text)


def test_overlong_sentence_is_split_at_the_length_limit():
    lengths = [end - start for start, end in split_sentences("word " * 9000)]
    assert max(lengths) <= MAX_SENTENCE_LENGTH


@settings(max_examples=80)
@given(text=IRREGULAR_TEXTS)
def test_token_offsets_index_the_original_text(preprocessor, text):
    (parsed_document,) = preprocessor.parse_documents([Document("id", text)])
    mentions = [
        sentence.get_mention(token, token)
        for sentence in parsed_document.sentences.values()
        for token in range(len(sentence.words))
    ]
    assert all(text[mention.start : mention.end] == mention.text for mention in mentions)
    assert "".join(mention.text for mention in mentions) == remove_whitespace(text)


def test_fillers_do_not_depend_on_case_or_line_wrapping():
    text = "Witnesses in the capital said that armed men kidnapped the mayor of the town on Monday."
    extractor = load_rules("kidnapped <object> | Victim", "<subject> kidnapped | Culprit")
    for variant in (text, text.upper(), textwrap.fill(text, 28), textwrap.fill(text.upper(), 28)):
        fillers = {
            (role, " ".join(filler_text.lower().split()))
            for role, filler_text in get_fillers(*extract_events(extractor, variant))
        }
        assert fillers == {("Victim", "mayor"), ("Culprit", "armed men")}


def test_long_document_is_not_truncated():
    text = "The weather was fine. " * 50_000 + "Rebels kidnapped the mayor."
    (event,) = extract_events(load_rules("kidnapped <object> | Victim"), text)
    assert event.roles["Victim"][0][0].start == len(text) - len("mayor.")


def test_unlisted_word_matches_a_role_by_similarity():
    scenario = '[roles]\nVictim = { words = ["guard"] }\n[events.attack]'
    extractor = load_rules(
        "shot <object> | Victim | attack | new | typical, similar", scenario=scenario
    )
    events = extract_events(extractor, "They shot two policemen.")
    assert get_fillers(*events) == {("Victim", "policemen")}
    assert not extract_events(extractor, "They shot a documentary.")


def test_mismatched_mention_offsets_are_reported():
    aligner = GoldAligner(ParsedDocument(Document("id", "The river bed is dry.")))
    with pytest.raises(InputError, match=r"text\[10:14\] is 'bed ', expected 'bank'"):
        aligner.find_sentence_indices((Mention("bank", 10, 14),))


def test_constructing_and_pickling_a_preprocessor_does_no_io(tmp_path, monkeypatch):
    monkeypatch.setattr("hybrid_ie.paths.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("HYBRID_IE_CACHE_MB", "invalid")
    unpickled = pickle.loads(pickle.dumps(Preprocessor(ignore_case=True)))
    assert unpickled.ignore_case
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="HYBRID_IE_CACHE_MB is 'invalid'"):
        unpickled.parse_texts(["The cache is opened now."])


def test_cache_evicts_oldest_parses_and_separates_parser_versions(tmp_path):
    path, max_bytes = tmp_path / "parses.sqlite", 200_000
    parse = Parse("x" * 500, "NN", "ROOT", "", [0], [0])
    cache = ParseCache(path, "version-1", max_bytes)
    for batch_index in range(20):
        cache.store_parses({f"{batch_index} {index}": parse for index in range(100)})
    assert path.stat().st_size <= max_bytes
    assert cache.load_parses(["0 0", "19 99"]) == {"19 99": parse}
    assert ParseCache(path, "version-2", max_bytes).load_parses(["19 99"]) == {}


def test_corrupt_cache_is_rebuilt(tmp_path):
    path, parse = tmp_path / "parses.sqlite", Parse("x", "NN", "ROOT", "", [0], [0])
    path.write_bytes(b"not a database" * 100)
    cache = ParseCache(path, "version-1", max_bytes=10**6)
    assert cache.load_parses(["x"]) == {}
    cache.store_parses({"x": parse})
    assert cache.load_parses(["x"]) == {"x": parse}
