"""Reading JSON Lines, plain text and standard input, and rejecting unusable input."""

import json

import pytest
from conftest import run_cli
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError, read_documents
from hybrid_ie.io.jsonl_parsing import decode_record, parse_document

NON_ASCII_TEXT = "José’s café was bombed.\nNobody was hurt."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encoding_is_detected_and_line_ends_are_preserved(tmp_path, encoding, line_end):
    line = json.dumps({"ID": 7, "Text": NON_ASCII_TEXT, "relevant": "Yes"}, ensure_ascii=False)
    plain_text = NON_ASCII_TEXT.replace("\n", line_end)
    (tmp_path / "a.jsonl").write_bytes(f"{line_end}{line}{line_end}{line_end}".encode(encoding))
    (tmp_path / "b.txt").write_bytes(plain_text.encode(encoding))
    from_jsonl, from_text = read_documents(tmp_path)
    assert (from_jsonl.id, from_jsonl.text, from_jsonl.relevant) == ("7", NON_ASCII_TEXT, True)
    assert from_text.text == plain_text


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b'{"text": "a"}\n{"text": "b', r"x.jsonl:2: not valid JSON"),
        (b'{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}', r"x.jsonl:2: duplicate id '1'"),
        (b'{"body": "a"}', r'x.jsonl:1: no "text"'),
        (b'{"text": "a", "relevant": "maybe"}', r"x.jsonl:1: .*true or false"),
        (b'{"text": "a", "events": [{"roles": 3}]}', r'x.jsonl:1: invalid "events"'),
        (b"\x00\x01\x02", "binary file"),
        (b"\n\n", "no documents"),
    ],
)
def test_invalid_jsonl_raises_an_error_with_its_location(tmp_path, content, expected_message):
    (path := tmp_path / "x.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=expected_message):
        list(read_documents(path))


def test_documents_are_read_lazily(tmp_path):
    (path := tmp_path / "x.jsonl").write_text('{"text": "first"}\ninvalid JSON')
    assert next(read_documents(path)).text == "first"


def test_dash_reads_standard_input(recall_patterns):
    process = run_cli(
        "extract", "-", "--patterns", recall_patterns, stdin="The maker recalled its toys."
    )
    assert json.loads(process.stdout)["events"][0]["type"] == "recall"


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda children: (
        st.lists(children, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "text", "events", "roles", "type", "start"]), children
        )
    ),
)


@given(JSON_VALUES)
def test_arbitrary_json_gives_a_document_or_a_located_error(value):
    location = "x.jsonl:1"
    try:
        document = parse_document(decode_record(json.dumps(value), location), location)
    except InputError as error:
        assert str(error).startswith(f"{location}: ")
    else:
        assert document.text == value["text"]


def test_line_over_the_size_limit_raises_input_error(tmp_path, monkeypatch):
    monkeypatch.setattr("hybrid_ie.io.text.MAX_LINE_BYTES", 1000)
    (path := tmp_path / "x.jsonl").write_text(json.dumps({"text": "a" * 2000}))
    with pytest.raises(InputError, match=r"x\.jsonl:1: exceeds the limit"):
        list(read_documents(path))


def test_document_over_the_length_limit_gets_an_error_result(builtin_extractor):
    (result,) = builtin_extractor.extract("a" * 20_000_001)
    assert "Split it" in result.error


@pytest.mark.parametrize(
    "non_english_text",
    [
        "Los rebeldes atacaron la embajada y mataron a un guardia en la capital.",
        "Die Rebellen haben die Botschaft mit einer Bombe angegriffen, und der Wachmann ist tot.",
        "Повстанцы напали на посольство.",
    ],
)
def test_non_english_document_gets_an_error_result(builtin_extractor, non_english_text):
    english_text = "Gunmen kidnapped Juan de la Cruz y del Valle in Los Angeles."
    non_english_result, english_result = builtin_extractor.extract([non_english_text, english_text])
    assert "not in English" in non_english_result.error
    assert english_result.error is None
