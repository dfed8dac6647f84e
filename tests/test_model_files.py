"""The model file: its schema, its feature set versions, and damaged files."""

import io
import json
import zipfile

import numpy as np
import pytest
from conftest import ROOT_DIRECTORY, extract_events, generate_theft_documents

import hybrid_ie
from hybrid_ie import InputError, Model
from hybrid_ie.features import feature_set
from hybrid_ie.features.versions import PHRASE_V1
from hybrid_ie.models import serialization
from hybrid_ie.models.stages import phrase
from hybrid_ie.nlp.parser import PARSER_VERSION

TEXT = "Burglars stole the jewels overnight. The owner was identified as Nina Ford."


def rewrite_members(data, transform):
    """Return the zip file `data`, with `transform(name, content)` as each member's content."""
    source, stream = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, transform(name, source.read(name)))
    return stream.getvalue()


def replace_json(data, old, new):
    def transform(name, content):
        if name != "model.json":
            return content
        assert old.encode() in content
        return content.replace(old.encode(), new.encode(), 1)

    return rewrite_members(data, transform)


def pickle_arrays(name, content):
    np.save(stream := io.BytesIO(), np.array([print], dtype=object))
    return stream.getvalue() if name.endswith(".npy") else content


def list_evidence(model):
    (event,) = extract_events(hybrid_ie.load(model), TEXT)
    return [
        (entity[0].text, entity[0].confidence, entity[0].evidence) for _, entity in event.fillers()
    ]


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"\x80\x04some pickle", "not a hybrid-ie model"),
        (lambda data: rewrite_members(data, pickle_arrays), "damaged"),
    ],
)
def test_damaged_file_raises_input_error(theft_model, tmp_path, corrupt, message):
    (path := tmp_path / "x.model").write_bytes(corrupt(theft_model.to_bytes()))
    with pytest.raises(InputError, match=f"x.model: .*{message}"):
        Model.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":3', '"format":99', "newer"),
        ('"format":3', '"format":0', "damaged"),
        ('"system":"default"', '"system":"os:system"', "unknown system"),
        ('"phrase/1"', '"phrase/99"', "phrase/99"),
        ('"parser":"', '"parser":"other-', "needs the parser"),
        ('"seed":', '"depth":', "unknown hyperparameter 'depth'.*upgrade"),
        ('"format":', '"extra":1,"format":', "extra"),
        ('"coreference":', '"coref":', "unknown field 'coref'"),
        ('"normalizes_length":', '"normalized":', "normalized"),
        ('"feature_set":"document/1",', "", "'feature_set' is missing"),
    ],
)
def test_unknown_or_missing_schema_elements_raises_input_error(theft_model, old, new, message):
    with pytest.raises(InputError, match=message):
        Model.from_bytes(replace_json(theft_model.to_bytes(), old, new))


def test_unknown_feature_column_is_an_error_and_not_an_empty_result(theft_model):
    model = Model.from_bytes(replace_json(theft_model.to_bytes(), '"is_person"', '"is_robot"'))
    with pytest.raises(InputError, match="is_robot"):
        list_evidence(model)


def test_hyperparameters_are_stored():
    model = hybrid_ie.train(generate_theft_documents(20), system="tier", seed=3)
    model.scorer.set_params(event_sentence_scope="none")
    assert Model.from_bytes(model.to_bytes()).scorer.get_params() == model.scorer.get_params()


def test_digest_follows_changes_made_in_place(theft_model):
    model = Model.from_bytes(theft_model.to_bytes())
    digests = {model.compute_digest()}
    model.thresholds.roles["Owner"] = 1.0
    digests.add(model.compute_digest())
    model.scorer.set_params(seed=9)
    assert len(digests | {model.compute_digest()}) == 3


def test_model_keeps_its_parser_version_after_a_new_one_is_added(theft_model, monkeypatch):
    versions = (PARSER_VERSION, "earlier/0")
    monkeypatch.setattr(serialization, "SUPPORTED_PARSER_VERSIONS", versions)
    model = Model.from_bytes(replace_json(theft_model.to_bytes(), *versions))
    assert Model.from_bytes(model.to_bytes()).scorer.preprocessor_.parser_version == "earlier/0"


def test_file_names_no_class_or_module(theft_model):
    contents = zipfile.ZipFile(io.BytesIO(theft_model.to_bytes())).read("model.json").decode()
    assert "hybrid_ie" not in contents and "CascadeModel" not in contents
    assert "role=Owner" in json.loads(contents)["scorer"]["entity"]["classifier"]["feature_names"]


def test_old_model_keeps_its_features_after_a_new_version_is_added(theft_model, monkeypatch):
    def extract_prefixed_features(candidate):
        return [f"v2 {feature}" for feature in PHRASE_V1.extract(candidate)]

    old_data, expected = theft_model.to_bytes(), list_evidence(theft_model)
    monkeypatch.setattr(feature_set, "_FEATURE_SETS", dict(feature_set._FEATURE_SETS))
    monkeypatch.setattr(
        phrase, "PHRASE_V1", feature_set.FeatureSet("phrase", 2, extract_prefixed_features)
    )
    new_model = Model.from_bytes(hybrid_ie.train(generate_theft_documents(60)).to_bytes())
    assert new_model.scorer.phrase_stage_.feature_set_.id == "phrase/2"
    assert list_evidence(Model.from_bytes(old_data)) == expected


def test_old_format_is_refused_only_for_a_newer_feature_version():
    data = (ROOT_DIRECTORY / "tests/stored/format-1/default.model").read_bytes()
    assert list_evidence(Model.from_bytes(replace_json(data, "features/1", "features/0")))
    with pytest.raises(InputError, match="newer"):
        Model.from_bytes(replace_json(data, "features/1", "features/2"))
