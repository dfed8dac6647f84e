"""Saving results as JSON Lines and as tables, and reading them back."""

import csv
import json
from dataclasses import asdict, replace

import openpyxl
import pytest
from conftest import ROOT_DIRECTORY, run_cli
from hypothesis import given
from hypothesis import strategies as st

import hybrid_ie
from hybrid_ie import Document, Event, Mention, Result
from hybrid_ie.io.journal import ResumeJournal
from hybrid_ie.io.rows import build_rows
from hybrid_ie.records import Evidence


def build_row_dicts(results, *arguments):
    """Return each data row of the results' table as a dict by column name."""
    header, *rows = build_rows(results, *arguments)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_extracted_results_round_trip_through_jsonl(builtin_extractor, tmp_path):
    text = "LIMA, 3 MAY 90 (AP) -- Rebels bombed a bank in Lima yesterday. Two guards were killed."
    (result,) = builtin_extractor.extract(text)
    hybrid_ie.save_results([result], path := tmp_path / "out.jsonl")
    (loaded_result,) = hybrid_ie.read_results(path)
    assert loaded_result.events[0].subevents
    assert (loaded_result.events, loaded_result.made_by) == (result.events, result.made_by)


@pytest.mark.parametrize(("suffix", "expected_outlet"), [("csv", "'=1+1"), ("xlsx", "=1+1")])
def test_table_has_values_sentence_and_kept_columns_but_no_formulas(
    tmp_path, suffix, expected_outlet
):
    event_sentence = "Terrorists bombed the embassy in Lima yesterday, killing two guards."
    input_path, output_path = tmp_path / "in.csv", tmp_path / f"out.{suffix}"
    input_path.write_text(f'id,text,date,Outlet\na,"Rain fell. {event_sentence}",2024-03-09,=1+1\n')
    run_cli("extract", input_path, "--keep", "outlet", "-o", output_path)
    if suffix == "csv":
        header, cells = csv.reader(output_path.read_text(encoding="utf-8-sig").splitlines())
    else:
        sheet = openpyxl.load_workbook(output_path).active
        header, cells = ([str(cell.value) for cell in row] for row in sheet.rows)
        formula_data_type = "f"
        assert formula_data_type not in {cell.data_type for row in sheet.rows for cell in row}
    expected_cells = {
        "Date": "2024-03-08",
        "Place": "Lima",
        "PerpInd": "Terrorists",
        "Killed": "2",
        "sentence": event_sentence,
        "outlet": expected_outlet,
    }
    cell_by_column = dict(zip(header, cells, strict=True))
    assert {column: cell_by_column[column] for column in expected_cells} == expected_cells


@pytest.mark.parametrize(
    ("kind", "layer", "expected_sentence", "expected_cell"),
    [
        ("number", "event sentence", "Rebels attacked.", "Many"),
        (None, "number", "Many died.", "Many (death)"),
    ],
)
def test_table_uses_the_mention_kind_and_ignores_the_evidence_layer(
    kind, layer, expected_sentence, expected_cell
):
    killed = (Mention("Many", 17, 21, confidence=0.9, evidence=Evidence(layer), kind=kind),)
    culprit = (Mention("Rebels", 0, 6, confidence=0.5),)
    death = Event("death", {"Killed": (killed,)})
    event = Event("attack", {"Killed": (killed,), "Culprit": (culprit,)}, subevents=(death,))
    result = Result("d", events=(event,), document=Document("d", "Rebels attacked. Many died."))
    (row,) = build_row_dicts([result])
    assert (row["sentence"], row["Killed"]) == (expected_sentence, expected_cell)


def test_results_of_an_earlier_release_get_kinds_from_their_layers():
    (result,) = hybrid_ie.read_results(ROOT_DIRECTORY / "tests/stored/format-1/results.jsonl")
    kind_by_role = {role: entity[0].kind for role, entity in result.events[0].fillers()}
    expected_kinds = {"Date": "date", "Place": "place", "Killed": "number", "Target": None}
    assert {role: kind_by_role[role] for role in expected_kinds} == expected_kinds


@pytest.mark.parametrize(
    ("mention_fields", "expected_kind"),
    [
        ({"kind": "place", "evidence": {"layer": "date"}}, "place"),
        ({"kind": "number"}, "number"),
        ({"kind": {"from": "another system"}}, None),
    ],
)
def test_stored_kind_is_read_in_preference_to_the_layer(tmp_path, mention_fields, expected_kind):
    event_record = {"triggers": [{"text": "x", **mention_fields}]}
    (path := tmp_path / "x.jsonl").write_text(json.dumps({"events": [event_record]}))
    (result,) = hybrid_ie.read_results(path)
    assert result.events[0].triggers[0].kind == expected_kind


def build_tuple_strategy(elements, min_size=0):
    """Return a strategy for tuples of up to two `elements`."""
    return st.lists(elements, min_size=min_size, max_size=2).map(tuple)


def build_events_strategy(subevents):
    """Return a strategy for tuples of events, whose sub-events come from `subevents`."""
    entities = build_tuple_strategy(MENTIONS, min_size=1)
    return build_tuple_strategy(
        st.builds(
            Event,
            type=STRINGS,
            roles=st.dictionaries(STRINGS, build_tuple_strategy(entities), max_size=2),
            triggers=build_tuple_strategy(MENTIONS),
            subevents=subevents,
            qualifiers=build_tuple_strategy(STRINGS),
            confidence=st.none() | PROBABILITIES,
        )
    )


STRINGS = st.text(max_size=4)
STRING_DICTS = st.dictionaries(STRINGS, STRINGS, max_size=2)
PROBABILITIES = st.integers(0, 10_000).map(lambda value: value / 10_000)  # relevance is rounded
OFFSETS = st.none() | st.integers(0, 99)
MENTIONS = st.builds(
    Mention,
    text=STRINGS,
    start=OFFSETS,
    end=OFFSETS,
    confidence=st.none() | PROBABILITIES,
    evidence=st.none()
    | st.builds(
        Evidence,
        layer=st.sampled_from(["rules", "event sentence"]),
        patterns=build_tuple_strategy(STRINGS),
        scores=st.dictionaries(STRINGS, PROBABILITIES, max_size=2),
    ),
    value=st.none() | STRINGS | st.integers(0, 99) | PROBABILITIES,
    qualifiers=build_tuple_strategy(STRINGS),
    kind=st.sampled_from([None, "date", "place", "number"]),
)
RESULTS = st.builds(
    Result,
    id=st.text(min_size=1, max_size=4),
    relevance=PROBABILITIES,
    events=build_events_strategy(subevents=build_events_strategy(subevents=st.just(()))),
    error=st.none() | STRINGS,
    made_by=STRING_DICTS,
    kept=STRING_DICTS,
)


@given(result=RESULTS)
def test_every_result_field_round_trips_through_jsonl(tmp_path_factory, result):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    hybrid_ie.save_results([result], path)
    (loaded_result,) = hybrid_ie.read_results(path)
    # Unlike ==, asdict includes the fields that are excluded from comparison.
    assert asdict(loaded_result) == asdict(result)


KEPT = {"Outlet": "Daily Planet"}
RESULT_WITHOUT_KEPT = Result("d", events=(Event("attack", {}),))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "html"])
@pytest.mark.parametrize("is_reloaded", [False, True])
@pytest.mark.parametrize(
    "result",
    [
        replace(RESULT_WITHOUT_KEPT, kept=KEPT),
        replace(RESULT_WITHOUT_KEPT, document=Document("d", "Rain fell.", kept=KEPT)),
    ],
    ids=["on the result", "on the document"],
)
def test_kept_columns_are_saved_in_each_format(tmp_path, result, is_reloaded, suffix):
    if is_reloaded:
        hybrid_ie.save_results([result], tmp_path / "first.jsonl")
        (result,) = hybrid_ie.read_results(tmp_path / "first.jsonl")
    hybrid_ie.save_results([result], path := tmp_path / f"out.{suffix}")
    content = path.read_text(encoding="utf-8")
    assert "Outlet" in content and "Daily Planet" in content


def test_table_has_kept_columns_that_the_first_result_lacks():
    results = [
        replace(RESULT_WITHOUT_KEPT, document=Document("d", "Rain fell.")),
        replace(RESULT_WITHOUT_KEPT, kept=KEPT),
    ]
    rows = build_row_dicts(iter(results), "events", ["Victim"])
    assert [row["Outlet"] for row in rows] == [None, "Daily Planet"]


def test_resumed_results_have_the_kept_columns_of_the_current_input(tmp_path):
    def resume_run(kept):
        def extract_results(documents):
            for document in documents:
                yield Result(document.id, document=document, kept=document.kept)

        journal = ResumeJournal(tmp_path / "out.jsonl", settings={})
        return list(journal.resume_results([Document("d", "Rain.", kept=kept)], extract_results))

    resume_run(KEPT)
    for kept in (KEPT, {"Author": "Lane"}, {}):
        assert [result.kept for result in resume_run(kept)] == [kept]
