"""Each reader returns the documents of an equivalent clean file, or an error that names the cause."""

import csv
import gzip
import io
import json
import lzma
from datetime import datetime

import docx
import openpyxl
import pyarrow.parquet
import pytest
import spacy
from conftest import SHARED_DIRECTORY, needs_shared, run_cli
from hypothesis import given
from hypothesis import strategies as st

import hybrid_ie
from hybrid_ie import Columns, InputError, read_documents
from hybrid_ie.io import brat, muc
from hybrid_ie.io.delimited import parse_delimited_lines

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "windows-1252"]
PUNCTUATED_TEXT = 'José’s café was bombed; "nobody" was hurt, police said.\nIt was empty.'
HEADER = ["Doc ID", "Body", "Published", "Relevant"]
DATA_ROWS = [["1", PUNCTUATED_TEXT, "2024-03-09", "Yes"], ["2", "Rain fell.", "", "0"]]
EXPECTED_FIELDS = [("1", PUNCTUATED_TEXT, "2024-03-09", True), ("2", "Rain fell.", None, False)]


def read_fields(path, **options):
    """Return the (id, text, date, relevant) of each document in `path`."""
    return [
        (document.id, document.text.strip(), document.date, document.relevant)
        for document in read_documents(path, **options)
    ]


def read_texts(path):
    return [document.text.strip() for document in read_documents(path)]


def format_csv(rows, delimiter=",", line_end="\n"):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    writer.writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_csv_dialect_is_detected_and_titles_and_empty_rows_are_skipped(
    tmp_path, encoding, delimiter, line_end
):
    title_rows = [["Article"], ["Exported on Monday", "", ""], []]
    rows = [*title_rows, HEADER, DATA_ROWS[0], ["", "", "", ""], DATA_ROWS[1]]
    (path := tmp_path / "x.CSV").write_bytes(format_csv(rows, delimiter, line_end).encode(encoding))
    assert read_fields(path) == EXPECTED_FIELDS


def test_single_column_csv_keeps_commas_and_long_cells(tmp_path):
    long_text = "Rain fell. " * 15_000
    (path := tmp_path / "x.csv").write_text(f"TEXT\nRain, then snow; then sun.\n{long_text}")
    assert read_texts(path) == ["Rain, then snow; then sun.", long_text.strip()]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("id,words\n1,Rain.", r"--column text=NAME. Columns: 'id', 'words'"),
        ("My export\nRef;Words\n1;a, b, c\n2;d", "Columns: 'Ref', 'Words'"),
        ("text,body\na,b", "several columns"),
        ("id,text\n1,Rain, then snow.", "x.csv:2: this row has 3 cells"),
        ('id,text\n1,"Rain\n2,Snow', "x.csv:2: this row has unbalanced quotes"),
        ("text,is_relevant\nRain.,maybe", "x.csv:2: the label is 'maybe'"),
    ],
)
def test_ambiguous_or_malformed_csv_raises_input_error(tmp_path, content, expected_message):
    (path := tmp_path / "x.csv").write_text(content)
    with pytest.raises(InputError, match=expected_message):
        read_fields(path)


def test_serial_date_is_converted_and_empty_text_logs_a_warning(tmp_path, caplog):
    (path := tmp_path / "x.csv").write_text("text,date\n,45360")
    (document,) = read_documents(path)
    assert document.date == "2024-03-09"
    assert "x.csv:2: this row has no text" in caplog.text


def test_data_row_that_contains_a_column_name_is_not_the_header(tmp_path):
    (path := tmp_path / "x.csv").write_text(",text,type\n0,Rain.,news\n1,Snow.,article\n")
    assert read_texts(path) == ["Rain.", "Snow."]


def test_unquoted_tsv_keeps_quotes_as_text(tmp_path):
    texts = ['"We did it," they said.', '"It rained', 'and stopped."']
    data_lines = "".join(f"{index}\t{text}\n" for index, text in enumerate(texts))
    (path := tmp_path / "x.tsv").write_text("id\ttext\n" + data_lines)
    assert read_texts(path) == texts


def test_json_columns_are_mapped_and_kept_from_the_original_record(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text('{"id": "Rain fell.", "text": "d1", "tags": ["café", null], "by": {"a": 1}}')
    columns = Columns({"text": "id", "id": "text"}, keep=["text", "tags", "by"])
    (document,) = read_documents(path, columns=columns)
    assert (document.id, document.text) == ("d1", "Rain fell.")
    assert document.kept == {"text": "d1", "tags": '["café", null]', "by": '{"a": 1}'}


def test_json_integer_over_the_digit_limit_is_reported_as_such(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text(f'{{"text": "Rain fell.", "id": {"9" * 5000}}}')
    with pytest.raises(InputError, match="too many digits"):
        list(read_documents(path))


def test_explicit_column_names_override_the_defaults(tmp_path):
    (path := tmp_path / "x.tsv").write_text("text\tWords\tOK\nheadline\tRain.\tTRUE")
    (document,) = read_documents(path, columns=Columns({"text": "words", "label": "ok"}))
    assert (document.text, document.date, document.relevant) == ("Rain.", None, True)


@given(
    texts=st.lists(st.text('ab ,;"\n\t|', min_size=1).map("x{}x".format), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
)
def test_quoted_cells_round_trip(texts, delimiter):
    lines = io.StringIO(format_csv([["id", "text"], *enumerate(texts)], delimiter), newline="")
    documents = parse_delimited_lines(lines, "x", Columns())
    assert [document.text for document in documents] == texts


def test_workbook_has_typed_cells_and_skips_sheets_without_a_text_column(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the export"])
    sheet = workbook.create_sheet("news")
    for row in (
        ["A title"],
        [],
        HEADER,
        [1.0, PUNCTUATED_TEXT, datetime(2024, 3, 9), True],
        [],
        [2, "Rain fell.", None, "no"],
    ):
        sheet.append(row)
    workbook.save(path := tmp_path / "x.xlsx")
    assert read_fields(path) == EXPECTED_FIELDS


def test_parquet_rows_become_documents(tmp_path):
    table = pyarrow.Table.from_pylist([dict(zip(HEADER, row, strict=True)) for row in DATA_ROWS])
    pyarrow.parquet.write_table(table, path := tmp_path / "x.parquet")
    assert read_fields(path) == EXPECTED_FIELDS


def test_word_file_includes_all_runs_and_table_cells(tmp_path):
    word_document = docx.Document()
    word_document.add_paragraph("Rain ").add_run("fell.")
    word_document.add_table(1, 1).cell(0, 0).text = "Then snow."
    word_document.save(path := tmp_path / "x.docx")
    assert read_texts(path) == ["Rain fell.\n\nThen snow."]


def test_doc_bin_texts_become_documents(tmp_path):
    doc_bin = spacy.tokens.DocBin(docs=[spacy.blank("en")(PUNCTUATED_TEXT)])
    doc_bin.to_disk(path := tmp_path / "x.spacy")
    assert read_texts(path) == [PUNCTUATED_TEXT]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_web_page_gives_only_its_article_and_date(tmp_path, encoding):
    paragraphs = [
        f"José’s café number {index} was bombed on Monday, and the police closed the street for hours."
        for index in range(5)
    ]
    wrapped_markup = "</p><p>".join(paragraphs).replace(" the ", "\nthe ")
    html = f"""<html><head><meta property="article:published_time" content="2024-03-09"></head><body>
    <nav><a href="/">Home</a></nav><script>track()</script>
    <article><p>{wrapped_markup}</p></article><footer>Subscribe</footer></body></html>"""
    (tmp_path / "x.html").write_bytes(html.encode(encoding))
    (tmp_path / "x_files").mkdir()
    (tmp_path / "x_files/logo.png").write_bytes(b"\x00")
    (document,) = read_documents(tmp_path)
    assert (document.text.strip(), document.date) == ("\n\n".join(paragraphs), "2024-03-09")


@pytest.mark.parametrize(
    "file_name", ["x.xlsx", "x.docx", "x.parquet", "x.spacy", "x.jsonl.gz", "x.xls"]
)
def test_corrupt_file_in_a_directory_becomes_an_invalid_document(tmp_path, file_name):
    (tmp_path / file_name).write_bytes(b"PK corrupt content")
    (invalid_document,) = hybrid_ie.stream_documents(tmp_path)
    assert file_name in invalid_document.error


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("xz", lzma)])
def test_input_and_output_are_compressed_by_suffix(tmp_path, recall_patterns, suffix, codec):
    input_path, output_path = tmp_path / f"in.jsonl.{suffix}", tmp_path / f"out.jsonl.{suffix}"
    input_path.write_bytes(codec.compress(b'{"id": "a", "text": "The maker recalled its toys."}'))
    run_cli("extract", input_path, "--patterns", recall_patterns, "-o", output_path)
    assert json.loads(codec.decompress(output_path.read_bytes()))["events"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_repeated_roles_and_equivalences_become_entities(tmp_path, line_end):
    text = f"News{line_end}Rebels shot Ruiz and a guard. The mayor lived."
    standoff_lines = [
        "T1\tShot 12 16\tshot",
        "T2\tPerson 17 21\tRuiz",
        "T3\tPerson 28 33\tguard",
        "T4\tPerson 39 44\tmayor",
        "E1\tShot:T1 Victim:T2 Victim2:T3",
        "*\tEquiv T2 T4",
    ]
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.ann").write_text("\n".join(standoff_lines) + "\n")
    (document,) = read_documents(tmp_path)
    (event,) = document.events
    victim_texts = [[mention.text for mention in entity] for entity in event.roles["Victim"]]
    assert victim_texts == [["Ruiz", "mayor"], ["guard"]]
    assert (event.type, event.triggers[0].text) == ("Shot", "shot")


BRAT_LINES = [
    "T1\tX 0 4\tRain",
    "T2\tX 0 2;3 99",
    "E1\tX:T1 A:T2",
    "E2\tX:T9",
    "*\tEquiv T1 T7",
    "?",
    "",
]


@given(st.lists(st.sampled_from(BRAT_LINES)))
def test_arbitrary_brat_lines_give_events_or_a_located_error(lines):
    try:
        events = brat.parse_events("\n".join(lines), "Rain fell.", "x")
    except InputError as error:
        assert str(error).startswith("x:")
    else:
        assert len(events) == sum(line.startswith("E") for line in lines)


MUC_ID_LINE = "0.  MESSAGE: ID   TST1-MUC3-0001"
MUC_TEMPLATE_LINES = [
    MUC_ID_LINE,
    "4.  INCIDENT: TYPE   ARSON",
    '18. HUM TGT: NAME   "A" / "B"',
    '    "C"',
    "; note",
    "-",
    "x",
]


@given(st.lists(st.sampled_from(MUC_TEMPLATE_LINES)))
def test_arbitrary_muc_lines_give_at_most_one_event_per_template(lines):
    events = [
        muc.build_event(template)
        for templates in muc.parse_templates("\n".join(lines)).values()
        for template in templates
    ]
    assert len(events) <= lines.count(MUC_ID_LINE)


@needs_shared
def test_original_muc_files_match_the_converted_corpus():
    raw_directory = SHARED_DIRECTORY / "data/muc4-raw"
    originals = list(read_documents(raw_directory / "tst1", raw_directory / "tst2"))
    converted = list(read_documents(SHARED_DIRECTORY / "data/muc4-full/tune.jsonl"))
    assert [(document.id, document.text) for document in originals] == [
        (document.id, document.text) for document in converted
    ]
    results = [hybrid_ie.Result(document.id, events=document.events) for document in originals]
    scores = hybrid_ie.evaluate(converted, results)
    assert min(scores["template"].f1, scores["linked"].f1) > 99
