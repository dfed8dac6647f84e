"""The HTML pages, rendered in Chromium."""

import shutil
from dataclasses import replace

import pytest
from conftest import RECALLS_DIRECTORY, generate_theft_documents, run_cli
from playwright.sync_api import expect, sync_playwright

import hybrid_ie
from hybrid_ie import Document, Event, Mention, Result

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")
SCRIPT_MARKUP = "</script><img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM_PATH, reason="Chromium is not on the PATH")


@pytest.fixture
def page():
    """A browser page that fails the test on any script error or network request."""
    with sync_playwright() as playwright:
        browser_page = playwright.chromium.launch(executable_path=CHROMIUM_PATH).new_page()
        script_errors, requested_urls = [], []
        browser_page.on("pageerror", lambda error: script_errors.append(error))
        browser_page.on("request", lambda request: requested_urls.append(request.url))
        yield browser_page
        assert not script_errors
        assert [url for url in requested_urls if not url.startswith("file:")] == []


def test_result_page_supports_the_keyboard_and_shows_markup_as_text(
    builtin_extractor, page, tmp_path
):
    texts = [
        "Gunmen kidnapped the mayor.",
        f"😀 {SCRIPT_MARKUP} Rain fell.\n\nTerrorists bombed the embassy.",
    ]
    documents = [Document(f"{SCRIPT_MARKUP}{index}", text) for index, text in enumerate(texts)]
    hybrid_ie.save_results(builtin_extractor.extract(documents), path := tmp_path / "x.html")
    page.goto(path.as_uri())
    page.locator("tbody tr").first.focus()
    page.keyboard.press("ArrowDown")
    assert page.locator(".document-text").inner_text() == texts[1]
    highlights = page.locator(".document-text mark")
    assert highlights.all_inner_texts() == ["Terrorists", "embassy"]
    highlights.last.press("Enter")
    expect(page.locator(".evidence")).to_contain_text("bombed <object>")
    expect(page.locator(".evidence")).to_contain_text("sentence 0.")
    assert page.locator("img").count() == 0


def test_result_page_searches_and_filters_ten_thousand_results(builtin_extractor, page, tmp_path):
    bombing_result, kidnapping_result = builtin_extractor.extract(
        ["Terrorists bombed the embassy.", "Gunmen kidnapped the mayor."]
    )
    bombing_results = [replace(bombing_result, id=f"d{index}") for index in range(9999)]
    hybrid_ie.save_results([*bombing_results, kidnapping_result], path := tmp_path / "x.html")
    page.goto(path.as_uri())
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(200)
    page.get_by_label("Search").fill("MAYOR")
    expect(rows).to_have_count(1)
    page.get_by_label("Search").fill("")
    page.get_by_label("Event").select_option("kidnapping")
    expect(rows).to_have_count(1)
    page.get_by_role("slider").fill("1")
    expect(rows).to_have_count(0)


def test_pattern_page_has_figures_and_sorts_by_column(page, tmp_path):
    relevant_path = RECALLS_DIRECTORY / "relevant.jsonl"
    irrelevant_path = RECALLS_DIRECTORY / "irrelevant.jsonl"
    patterns_path, page_path = tmp_path / "x.patterns", tmp_path / "x.html"
    run_cli(
        "bootstrap", relevant_path, irrelevant_path, "--scenario", "recalls", "-o", patterns_path
    )
    run_cli("inspect", patterns_path, "--corpus", relevant_path, "--html", page_path)
    page.goto(page_path.as_uri())
    expect(page.locator("svg")).to_have_count(3)
    assert page.locator("tbody mark").count() > 10
    page.get_by_role("button", name="pattern").press("Enter")
    pattern_texts = page.locator("tbody td:nth-child(2)").all_inner_texts()
    assert pattern_texts == sorted(pattern_texts)


def build_result(document, confidence):
    """Return the result that predicts the gold fillers of `document`, all with `confidence`."""
    events = []
    for event in document.events:
        roles = {
            role: tuple((replace(entity[0], confidence=confidence),) for entity in entities)
            for role, entities in event.roles.items()
        }
        events.append(replace(event, roles=roles))
    return Result(document.id, events=tuple(events))


def test_evaluation_page_has_curves_counts_and_mistakes(page, tmp_path):
    gold = generate_theft_documents(10, seed=3)
    results = [
        build_result(document, confidence=index / len(gold))
        for index, document in enumerate(gold[1:], 1)
    ]
    hybrid_ie.save_evaluation_page(gold, results, path := tmp_path / "x.html")
    page.goto(path.as_uri())
    expect(page.locator("polyline")).to_have_count(4)

    counts = hybrid_ie.evaluate(gold, results)["head"].counts
    head_cells = page.locator(".figures tbody tr").first.locator("td").all_inner_texts()
    assert head_cells[-2:] == [str(counts.prediction_count), str(counts.gold_count)]

    page.get_by_label("Role").select_option("Owner")
    missed_owner = gold[0].events[0].roles["Owner"][0][0]
    expect(page.locator("td mark")).to_have_text([missed_owner.text])


def test_evaluation_page_supports_slashes_in_types_and_roles(page, tmp_path):
    event = Event("merger/acquisition", {"Buyer/Seller": ((Mention("Alder"),),)})
    gold = [Document("d", "", events=(event,))]
    hybrid_ie.save_evaluation_page(
        gold, [Result("d", events=(event,))], path := tmp_path / "x.html"
    )
    page.goto(path.as_uri())
    expect(page.locator(".legend span")).to_have_text(["● all roles", "● Buyer/Seller"])
    expect(page.locator("span[role=status]")).to_have_text("0 of 0")


def test_evaluation_page_compares_the_documents_once(tmp_path, monkeypatch):
    corpus_sizes = []

    def record_call(documents):
        corpus_sizes.append(len(documents))
        return [set() for _ in documents]

    monkeypatch.setattr(
        "hybrid_ie.evaluation.error_analysis.find_gold_without_candidate", record_call
    )
    hybrid_ie.save_evaluation_page(generate_theft_documents(4), [], tmp_path / "x.html")
    assert corpus_sizes == [4]
