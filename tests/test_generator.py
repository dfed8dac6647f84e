"""The pattern generator, and the notation of the patterns that it emits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError
from hybrid_ie.nlp.sentence import Parse, Sentence
from hybrid_ie.patterns.generator import generate_patterns
from hybrid_ie.patterns.notation import SHAPES, Pattern


def find_filler_heads(sentence, pattern_text):
    """Return the head words of the phrases that fill the pattern's slot in `sentence`."""
    pattern_id = Pattern.parse(pattern_text).id
    return {
        sentence.words[head]
        for head, matches in generate_patterns(sentence).items()
        if any(match.pattern_id == pattern_id for match in matches)
    }


SHAPE_CASES = [
    ("The mayor was a victim.", "<subject> was a victim", "mayor"),
    ("The mayor was kidnapped.", "<subject> was kidnapped", "mayor"),
    ("The mayor was dead.", "<subject> was dead", "mayor"),
    ("The men were hired to kill the judge.", "<subject> was hired to kill", "men"),
    ("The rebels attacked at dawn.", "<subject> attacked", "rebels"),
    ("The men tried to kill the judge.", "<subject> tried to kill", "men"),
    ("The men threw a grenade.", "<subject> threw grenade", "men"),
    ("The victim was a farmer.", "victim was <object>", "farmer"),
    ("The men tried to kill the judge.", "to kill <object>", "judge"),
    ("The rebels blew up the bridge.", "blew up <object>", "bridge"),
    ("The men tried to kill the judge.", "tried to kill <object>", "judge"),
    ("The men were hired to kill the judge.", "was hired to kill <object>", "judge"),
    ("The judge was killed by gunmen.", "was killed by <noun>", "gunmen"),
    ("The men tried to fire at the car.", "to fire at <noun>", "car"),
    ("They condemned the murder of the judge.", "murder of <noun>", "judge"),
    ("The men fired at the car.", "fired at <noun>", "car"),
    ("They condemned the judge's murder.", "<possessive>'s murder", "judge"),
    ("They condemned the guerrilla attack.", "<modifier> attack", "guerrilla"),
]
CONSTRUCTION_CASES = [
    ("They buried the mayor killed on Monday.", "<subject> was killed", "mayor"),
    ("They caught the men who bombed the bank.", "<subject> bombed", "men"),
    ("The men entered the town and burned a bus.", "<subject> burned", "men"),
    ("Rebels killed a judge and a priest.", "killed <object>", "judge priest"),
    ("Rebels killed Ana Ruiz, the mayor.", "killed <object>", "Ruiz mayor"),
    ("A group of men attacked the post.", "<subject> attacked", "men"),
    ("REBELS KIDNAPPED THE\nMAYOR OF THE TOWN.", "kidnapped <object>", "mayor"),
]


@pytest.mark.parametrize(
    ("text", "pattern_text", "expected_heads"), SHAPE_CASES + CONSTRUCTION_CASES
)
def test_pattern_extracts_its_fillers_from_parser_output(
    preprocessor, text, pattern_text, expected_heads
):
    (sentence,) = preprocessor.parse_texts([text])
    assert find_filler_heads(sentence, pattern_text) == set(expected_heads.split())


def test_shape_cases_cover_every_shape():
    assert {pattern_text for _, pattern_text, _ in SHAPE_CASES} == set(SHAPES.values())


def test_passive_agent_is_extracted_from_a_hand_built_parse():
    text = "Birch was acquired by Alder"
    parse = Parse(
        text, "NNP VBD VBN IN NNP", "nsubjpass auxpass ROOT agent pobj", "    ",
        [2, 2, 2, 2, 3], [0, 6, 10, 19, 22],
    )  # fmt: skip
    sentence = Sentence(parse, text)
    assert find_filler_heads(sentence, "was acquired by <noun>") == {"Alder"}
    assert find_filler_heads(sentence, "<subject> acquired") == set()


def test_generated_pattern_ids_round_trip_through_the_notation(preprocessor, recall_documents):
    pattern_ids = {
        match.pattern_id
        for document in preprocessor.parse_documents(recall_documents)
        for sentence in document.sentences.values()
        for matches in generate_patterns(sentence).values()
        for match in matches
    }
    assert len(pattern_ids) > 200
    for pattern_id in pattern_ids:
        pattern = Pattern.from_id(pattern_id, preprocessor.lexicon.get_rank)
        assert Pattern.parse(str(pattern)).id == pattern_id


def test_pattern_equality_ignores_inflection_and_case():
    assert Pattern.parse("<Subject>  were KIDNAPPED") == Pattern.parse("<subject> was kidnapped")


NOTATION_WORDS = "<subject> <object> <noun> was a to by up killed kill murder dead 's é 7".split()


@given(st.lists(st.sampled_from(NOTATION_WORDS), max_size=5).map(" ".join) | st.text(max_size=20))
def test_arbitrary_text_round_trips_or_raises_input_error(text):
    try:
        pattern = Pattern.parse(text)
    except InputError as error:
        assert "is not a pattern" in str(error)
    else:
        assert Pattern.parse(str(pattern)) == pattern
