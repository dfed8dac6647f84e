"""The spaCy pipeline component."""

import json
import pickle
import shutil
import subprocess
import sys
from functools import partial

import pytest
import spacy

from hybrid_ie import InputError
from hybrid_ie.paths import RESOURCE_DIRECTORY

RECALL_TEXT = "The maker recalled its toys."
RECALL_SPANS = [["maker", "Company"], ["toys", "Product"]]
SPANISH_TEXT = "El fabricante retiró los juguetes de las tiendas por un defecto en la batería."


@pytest.fixture
def patterns_path(recall_patterns, tmp_path):
    """A copy of the recall patterns, which a test may delete."""
    return recall_patterns.copy(tmp_path / "copy.patterns")


def make_pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("hybrid_ie", config=config)
    return nlp


def annotate_in_new_process(load_code, path, texts, process_count=1):
    """Return [spans, event count] for each text, from the `nlp` that `load_code` defines.

    The process does not import hybrid_ie itself. `load_code` can use `path`.
    """
    code = f"""
import json, pathlib, pickle, sys, spacy
path = pathlib.Path(sys.argv[1])
{load_code}
docs = nlp.pipe({texts!r}, n_process={process_count}, batch_size=1)
print(json.dumps([[[(span.text, span.label_) for span in doc.spans["hybrid_ie"]], len(doc._.events)] for doc in docs]))
"""
    return json.loads(subprocess.check_output([sys.executable, "-c", code, path]))


def test_saved_pipeline_runs_in_several_processes_without_its_source_files(patterns_path, tmp_path):
    make_pipeline(patterns=str(patterns_path)).to_disk(tmp_path / "pipeline")
    patterns_path.unlink()
    annotations = annotate_in_new_process(
        "nlp = spacy.load(path)", tmp_path / "pipeline", [RECALL_TEXT, "Rain fell."], 2
    )
    assert annotations == [[RECALL_SPANS, 1], [[], 0]]


def record_error(log_path, component_name, component, docs, error):
    """An error handler that appends to a file, since it may run in another process."""
    with log_path.open("a") as log:
        print(
            json.dumps([component_name, [doc.text for doc in docs], type(error).__name__]), file=log
        )


@pytest.mark.parametrize(
    ("process_count", "is_handler_set_first"), [(1, False), (1, True), (2, False)]
)
def test_error_handler_gets_only_the_invalid_document(
    patterns_path, tmp_path, process_count, is_handler_set_first
):
    error_handler = partial(record_error, log_path := tmp_path / "errors.jsonl")
    nlp = spacy.blank("en")
    if is_handler_set_first:
        nlp.set_error_handler(error_handler)
    nlp.add_pipe("hybrid_ie", config={"patterns": str(patterns_path)})
    if not is_handler_set_first:
        nlp.set_error_handler(error_handler)
    docs = nlp.pipe([RECALL_TEXT, SPANISH_TEXT, "Rain fell."], n_process=process_count)
    assert [(doc.text, len(doc._.events)) for doc in docs] == [(RECALL_TEXT, 1), ("Rain fell.", 0)]
    assert json.loads(log_path.read_text()) == ["hybrid_ie", [SPANISH_TEXT], "InputError"]


def test_invalid_document_raises_without_an_error_handler(patterns_path):
    nlp = make_pipeline(patterns=str(patterns_path))
    with pytest.raises(InputError, match="English"):
        list(nlp.pipe([RECALL_TEXT, SPANISH_TEXT]))
    with pytest.raises(InputError, match="English"):
        nlp(SPANISH_TEXT)


def serialize_with_pickle(nlp):
    return pickle.dumps(nlp), "nlp = pickle.loads(path.read_bytes())"


def serialize_with_to_bytes(nlp):
    load_code = """
config, data = pickle.loads(path.read_bytes())
nlp = spacy.util.get_lang_class("en").from_config(spacy.util.load_config_from_str(config)).from_bytes(data)
"""
    return pickle.dumps((nlp.config.to_str(), nlp.to_bytes())), load_code


@pytest.mark.parametrize("serialize_pipeline", [serialize_with_pickle, serialize_with_to_bytes])
def test_serialized_pipeline_runs_in_a_new_process_without_its_source_files(
    tmp_path, serialize_pipeline
):
    (source_directory := tmp_path / "sources").mkdir()
    config = {
        "model": (RESOURCE_DIRECTORY / "terrorism.model").copy_into(source_directory),
        "scenario": (RESOURCE_DIRECTORY / "terrorism.toml").copy_into(source_directory),
        "patterns": source_directory / "overrides.patterns",
    }
    config["patterns"].write_text(
        "bombed <object> | Target | bombing | rejected", encoding="utf-16"
    )
    nlp = make_pipeline(**{setting: str(path) for setting, path in config.items()})
    data, load_code = serialize_pipeline(nlp)
    (tmp_path / "pipeline").write_bytes(data)
    shutil.rmtree(source_directory)
    annotations = annotate_in_new_process(
        load_code, tmp_path / "pipeline", ["Terrorists bombed the embassy."]
    )
    assert annotations == [[[["Terrorists", "PerpInd"]], 1]]


def test_from_bytes_replaces_an_extractor_that_is_already_loaded(patterns_path):
    nlp = make_pipeline(patterns="terrorism")
    assert nlp(RECALL_TEXT)._.events == []
    nlp.from_bytes(make_pipeline(patterns=str(patterns_path)).to_bytes())
    assert nlp(RECALL_TEXT)._.events[0]["type"] == "recall"


def test_directory_saved_by_version_0_1_loads_and_may_then_be_deleted(patterns_path, tmp_path):
    (directory := tmp_path / "hybrid_ie").mkdir()
    patterns_path.move(directory / "x.patterns")
    nlp = make_pipeline(patterns=str(patterns_path))
    nlp.get_pipe("hybrid_ie").from_disk(directory)
    shutil.rmtree(directory)
    assert nlp(RECALL_TEXT)._.events[0]["type"] == "recall"


def test_invalid_sources_raise_instead_of_giving_no_events(tmp_path):
    component = make_pipeline().get_pipe("hybrid_ie")
    with pytest.raises(InputError, match="not a serialized hybrid_ie component"):
        component.from_bytes(b"text")
    with pytest.raises(InputError, match="neither exists"):
        component.from_disk(tmp_path)
    (path := tmp_path / "empty.patterns").write_text("# Only a comment.")
    with pytest.raises(InputError, match="has no patterns"):
        make_pipeline(patterns=str(path))(RECALL_TEXT)
