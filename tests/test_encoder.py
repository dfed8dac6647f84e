"""The encoder system, with a small pretrained encoder. These tests need the `encoder` extra."""

import ast
import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from conftest import (
    ROOT_DIRECTORY,
    extract_events,
    generate_theft_documents,
    get_fillers,
    run_cli,
    write_annotations,
)
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("torch", reason="the encoder extra is not installed")

import torch
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

import hybrid_ie
from hybrid_ie import InputError
from hybrid_ie.models.encoder import checkpoint, pretrained
from hybrid_ie.models.encoder.inference import predict_word_logits
from hybrid_ie.models.encoder.optimization import create_scheduler
from hybrid_ie.models.encoder.token_classifier import TokenClassifier
from hybrid_ie.models.encoder.windows import RESERVED_POSITION_COUNT, Window, WindowBuilder

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STORED_MODEL_PATH = ROOT_DIRECTORY / "tests/stored/format-2/encoder.model"
STORED_MODEL_SCORES = pytest.approx({"Burglars": 0.212, "jewels": 0.225}, abs=0.005)
THEFT_TEXT = "Burglars stole the jewels overnight. The owner was identified as Nina Ford."
EXPECTED_FILLERS = {("Culprit", "Burglars"), ("Property", "jewels"), ("Owner", "Nina Ford")}
UNEQUAL_WINDOWS = [
    Window(0, [2, 11, 12, 13, 3], [1, 3]),
    Window(0, [2, 14, 3], [1]),
    Window(1, [2, 15, 16, 3], [1, 2]),
]


def download_files(repository, *file_patterns):
    return snapshot_download(repository, allow_patterns=list(file_patterns), max_workers=1)


def extract_encoder_scores(extractor):
    """Return the encoder's score for each filler of a fixed sentence, by the filler's text."""
    (event,) = extract_events(extractor, "Burglars stole the jewels overnight.")
    return {entity[0].text: entity[0].evidence.scores["encoder"] for _, entity in event.fillers()}


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("encoder")
    annotations = write_annotations(directory / "gold.jsonl", generate_theft_documents(40))
    output_path = directory / "theft.model"
    process = run_cli(
        "train", annotations, "--system", "encoder", "--encoder", SMALL_ENCODER, "-o", output_path
    )
    assert "one held-out fold" in process.stdout
    return output_path


@pytest.fixture(scope="module")
def extractor(model_path):
    return hybrid_ie.load(model_path)


@pytest.fixture
def encoder_directory(tmp_path):
    """A copy of the small encoder without its pooler weights, like a masked language model."""
    snapshot = download_files(SMALL_ENCODER, "config.json", "model.safetensors", "token*")
    directory = shutil.copytree(
        snapshot, tmp_path / "encoder", ignore=shutil.ignore_patterns("vocab.*")
    )
    weights = load_file(directory / "model.safetensors")
    without_pooler = {name: array.copy() for name, array in weights.items() if "pooler" not in name}
    assert len(without_pooler) < len(weights)
    save_file(without_pooler, directory / "model.safetensors")
    return directory


def test_extracts_fillers_with_patterns_and_scores_as_evidence(extractor):
    (event,) = extract_events(extractor, THEFT_TEXT)
    assert (event.type, get_fillers(event)) == ("theft", EXPECTED_FILLERS)
    evidence = event.roles["Property"][0][0].evidence
    assert "stole <object>" in evidence.patterns
    assert {"document", "sentence", "phrase", "encoder"} <= evidence.scores.keys()
    assert not extract_events(extractor, "The museum will display the jewels in spring.")


def test_inspect_prints_the_encoder_name_and_why_prints_its_score(model_path, tmp_path):
    assert f"Encoder: {SMALL_ENCODER}" in run_cli("inspect", model_path).stdout
    (document_path := tmp_path / "document.txt").write_text(THEFT_TEXT)
    assert "encoder" in run_cli("why", document_path, "jewels", "--model", model_path).stdout


def test_encoder_scores_separate_gold_fillers_from_other_candidates(model_path):
    documents = generate_theft_documents(10, seed=5)[::2]
    results = hybrid_ie.load(model_path, threshold=0).extract(documents)
    gold_scores, other_scores = [], []
    for document, result in zip(documents, results, strict=True):
        for event in result.events:
            for role, (mention, *_) in event.fillers():
                is_gold = (role, mention.text) in get_fillers(*document.events)
                scores = gold_scores if is_gold else other_scores
                scores.append(mention.evidence.scores["encoder"])
    assert len(gold_scores) == 15
    assert min(gold_scores) > 0.5 > max(other_scores, default=0)


def test_extracts_from_the_last_window_of_a_long_document(extractor):
    text = "Thieves stole the coins overnight. " * 150 + THEFT_TEXT
    assert get_fillers(*extract_events(extractor, text)) >= EXPECTED_FILLERS


def test_model_file_contains_no_code_and_runs_offline(model_path, tmp_path, monkeypatch):
    suffixes = {name.rpartition(".")[2] for name in zipfile.ZipFile(model_path).namelist()}
    assert suffixes == {"json", "npy", "safetensors"}
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    process = run_cli("extract", "-", "--model", model_path, "--workers", 2, stdin=THEFT_TEXT)
    assert "Nina Ford" in process.stdout


def test_stored_model_of_format_2_keeps_its_scores():
    assert extract_encoder_scores(hybrid_ie.load(STORED_MODEL_PATH)) == STORED_MODEL_SCORES


def test_interrupted_training_resumes_to_the_same_model(encoder_directory, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoint, "get_cache_directory", lambda: tmp_path)
    documents, executed_steps = generate_theft_documents(12), []

    def train_model(interrupted_step=None):
        def record_progress(steps, task, total=None):
            for step in steps:
                if task == "Fine-tuning the encoder":
                    if step == interrupted_step:
                        raise KeyboardInterrupt
                    executed_steps.append(step)
                yield step

        return hybrid_ie.train(
            documents, system="encoder", encoder=encoder_directory, progress=record_progress
        )

    uninterrupted_model = train_model()
    expected_digest, expected_steps = uninterrupted_model.compute_digest(), executed_steps.copy()
    assert str(encoder_directory.parent) not in uninterrupted_model.scorer.encoder_name

    # A finished run is not repeated, in case its model could not be saved.
    executed_steps.clear()
    assert train_model().compute_digest() == expected_digest
    assert not executed_steps

    (finished_path,) = tmp_path.glob("checkpoints/*")
    finished_path.rename(finished_path.with_stem("another-run"))
    monkeypatch.setattr(checkpoint, "SAVE_INTERVAL_SECONDS", 0)
    for interrupted_step in 3, expected_steps[-2]:
        with pytest.raises(KeyboardInterrupt):
            train_model(interrupted_step)
    assert train_model().compute_digest() == expected_digest
    assert executed_steps == expected_steps
    assert list(tmp_path.glob("checkpoints/*")) == [finished_path]


@pytest.mark.parametrize("step_count", [1, 2, 8, 9, 10, 19, 400, 437])
@pytest.mark.parametrize("completed_fraction", [0, 0.05, 0.5])
def test_learning_rate_rises_for_a_tenth_of_the_steps_and_then_decays(
    step_count, completed_fraction
):
    peak_rate, completed_step_count = 0.02, int(completed_fraction * step_count)
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=peak_rate)
    scheduler = create_scheduler(optimizer, step_count, completed_step_count)
    for step in range(completed_step_count, step_count):
        factor = min((step + 1) / (0.1 * step_count), (1 - step / step_count) / 0.9)
        assert optimizer.param_groups[0]["lr"] == pytest.approx(peak_rate * factor, rel=1e-12)
        optimizer.step()
        scheduler.step()


@pytest.mark.parametrize(
    ("deleted_glob", "config_changes", "expected_message"),
    [
        ("model.safetensors", {}, "no safetensors weights"),
        ("config.json", {}, "config.json"),
        ("token*", {}, "tokenizer"),
        ("none", {"model_type": "custom", "auto_map": {"AutoModel": "custom.Model"}}, "'custom' is not a text encoder"),
        ("none", {"model_type": "t5", "is_encoder_decoder": True}, "not an encoder"),
    ],
)  # fmt: skip
def test_invalid_encoder_directory_is_refused(
    encoder_directory, deleted_glob, config_changes, expected_message
):
    config_path = encoder_directory / "config.json"
    config_path.write_text(json.dumps(json.loads(config_path.read_text()) | config_changes))
    (encoder_directory / "custom.py").write_text("raise SystemExit('this must never run')")
    for path in encoder_directory.glob(deleted_glob):
        path.unlink()
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.train(generate_theft_documents(12), system="encoder", encoder=encoder_directory)


def mock_hub_with_config(monkeypatch, directory, config):
    """Serve `directory`, which gets only a config.json, for every download. Return the mock."""
    (directory / "config.json").write_text(json.dumps(config))
    download = Mock(return_value=str(directory))
    monkeypatch.setattr(pretrained, "snapshot_download", download)
    return download


@pytest.mark.parametrize(
    ("config", "expected_message"),
    [
        ({"model_type": "gpt2"}, "'gpt2' is a causal .decoder-only. language model"),
        ({"model_type": "llama"}, "decoder-only"),
        ({"model_type": "bloom"}, "decoder-only"),
        ({"model_type": "bert", "is_decoder": True}, "sets is_decoder"),
        ({"model_type": "modernbert", "is_causal": True}, "sets is_causal"),
        ({"model_type": "xlm", "causal": True}, "sets causal"),
        ({"model_type": "t5"}, "encoder-decoder"),
        ({"model_type": "layoutlmv3"}, "not a masked language model"),
        ({"model_type": "modernvbert"}, "has no hidden_size"),
        ({"model_type": "xlnet"}, "max_position_embeddings is -1"),
        ({"model_type": "bert", "max_position_embeddings": 0}, "max_position_embeddings is 0"),
        ({"model_type": "roberta", "max_position_embeddings": 4}, "at least 16 positions"),
    ],
)
def test_unsupported_architecture_is_refused_from_its_config_alone(
    config, expected_message, tmp_path, monkeypatch
):
    download = mock_hub_with_config(monkeypatch, tmp_path, config)
    for source in tmp_path, "organization/model":
        with pytest.raises(InputError, match=expected_message):
            hybrid_ie.train(generate_theft_documents(12), system="encoder", encoder=source)
    assert [call.kwargs["allow_patterns"] for call in download.call_args_list] == [["config.json"]]


@pytest.mark.parametrize(
    "model_type",
    "bert roberta xlm-roberta distilbert electra deberta-v2 modernbert mpnet xlm funnel".split(),
)
def test_bidirectional_architecture_proceeds_to_its_weights(model_type, tmp_path, monkeypatch):
    download = mock_hub_with_config(monkeypatch, tmp_path, {"model_type": model_type})
    with pytest.raises(InputError, match="no safetensors weights"):
        pretrained.load_pretrained("organization/model")
    assert download.call_count == 2


def test_stored_model_with_a_causal_transformer_still_loads():
    config = {"model_type": "gpt2", "n_embd": 8, "n_head": 1, "n_layer": 1, "vocab_size": 10}
    assert pretrained.create_transformer(json.dumps(config)).config.model_type == "gpt2"


@pytest.fixture(scope="module", params=[SMALL_ENCODER, "FacebookAI/roberta-base"])
def tokenizer(request):
    return Tokenizer.from_file(f"{download_files(request.param, 'tokenizer.json')}/tokenizer.json")


WORDS = st.sampled_from("the Zürich can't U.S. 3,500 ( 東京 🙂 re-elected xqzvbnk".split())


@settings(max_examples=40)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=30), min_size=1, max_size=6), st.integers(12, 60)
)
def test_windows_contain_every_word_once(preprocessor, tokenizer, word_lists, max_length):
    sentences = preprocessor.parse_texts([" ".join(words) for words in word_lists])
    document_indices = np.arange(len(sentences)) // 3
    builder = WindowBuilder(tokenizer, max_length + RESERVED_POSITION_COUNT)
    windows = builder.build_windows(sentences, document_indices)
    assert max(len(window.input_ids) for window in windows) <= max_length

    expected_words = [
        (document_index, word)
        for document_index, sentence in zip(document_indices, sentences, strict=True)
        for word in sentence.lower
    ]
    first_subwords = [
        (window.document_index, window.input_ids[word_start])
        for window in windows
        for word_start in window.word_starts
    ]
    for (expected_document_index, word), (document_index, subword_id) in zip(
        expected_words, first_subwords, strict=True
    ):
        assert document_index == expected_document_index
        # The parser splits "can't" into "ca" and "n't", and the tokenizers split it after "can".
        if word.isascii() and word.isalpha() and word != "ca":
            assert word.startswith(tokenizer.decode([subword_id]).strip().lower())


class IdentityEncoder:
    """A NumPy `TokenEncoder` whose two logits for a subword are its id and its mask."""

    batch_size, output_count, pad_token_id, position_limit = 2, 2, 1, None

    def predict_logits(self, input_ids, attention_mask):
        assert len(input_ids) <= self.batch_size
        assert ((input_ids == self.pad_token_id) == (attention_mask == 0)).all()
        return np.stack([input_ids, attention_mask], axis=-1).astype(np.float32)


def test_any_token_encoder_gives_each_word_the_logits_of_its_first_subword():
    word_logits = predict_word_logits(IdentityEncoder(), UNEQUAL_WINDOWS)
    assert word_logits.tolist() == [[11, 1], [13, 1], [14, 1], [15, 1], [16, 1]]
    assert predict_word_logits(IdentityEncoder(), []).shape == (0, 2)


def test_padded_batches_give_the_same_logits_as_single_windows(monkeypatch):
    stored = hybrid_ie.Model.load(STORED_MODEL_PATH).scorer.encoder_stage_.encoder_
    classifier = TokenClassifier.from_safetensors(stored.config, stored.weights.data)
    expected_logits = predict_word_logits(classifier, UNEQUAL_WINDOWS)
    monkeypatch.setattr(TokenClassifier, "batch_size", len(UNEQUAL_WINDOWS))
    batched_logits = predict_word_logits(classifier, UNEQUAL_WINDOWS)
    assert batched_logits == pytest.approx(expected_logits, abs=0.02)  # allows for bfloat16


def test_windowing_and_reading_a_model_do_not_need_torch():
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
        "from hybrid_ie import Model\n"
        "from hybrid_ie.models.encoder.inference import WindowBuilder\n"
        "from tokenizers import Tokenizer\n"
        "stored = Model.load(sys.argv[1]).scorer.encoder_stage_.encoder_\n"
        "WindowBuilder(Tokenizer.from_str(stored.tokenizer), None)"
    )
    subprocess.run(
        [sys.executable, "-c", script, STORED_MODEL_PATH], cwd=ROOT_DIRECTORY, check=True
    )


def list_imported_packages(path):
    """Yield the top-level package of every import statement in the source file `path`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def test_only_the_encoder_package_imports_torch():
    importing_directories = {
        path.parent
        for path in (ROOT_DIRECTORY / "hybrid_ie").rglob("*.py")
        if {"torch", "transformers"}.intersection(list_imported_packages(path))
    }
    assert importing_directories == {ROOT_DIRECTORY / "hybrid_ie/models/encoder"}


@pytest.fixture
def unusable_accelerator(monkeypatch):
    """Make torch list "meta" as its accelerator. That device can compute no value."""
    monkeypatch.setattr(
        torch.accelerator, "current_accelerator", Mock(return_value=torch.device("meta"))
    )
    monkeypatch.setattr(
        torch.accelerator, "current_stream", Mock(side_effect=RuntimeError("device is busy"))
    )


@pytest.fixture
def tiny_encoder_directory(tmp_path, monkeypatch):
    """The stored model's one-layer transformer, saved as a pretrained encoder."""
    monkeypatch.setattr(checkpoint, "get_cache_directory", lambda: tmp_path)
    stored = hybrid_ie.Model.load(STORED_MODEL_PATH).scorer.encoder_stage_.encoder_
    directory = tmp_path / "tiny"
    pretrained.create_transformer(stored.config).save_pretrained(directory)
    (directory / "tokenizer.json").write_text(stored.tokenizer, encoding="utf-8")
    return directory


def count_fallback_warnings(caplog):
    return sum("runs on the CPU instead" in message for message in caplog.messages)


def get_encoder_device(extractor):
    scorer = extractor.config.model.scorer
    return scorer.encoder_stage_.encoder_.get_runtime(scorer.device).encoder.device


def test_extraction_falls_back_to_the_cpu_with_one_warning(unusable_accelerator, caplog):
    assert extract_encoder_scores(hybrid_ie.load(STORED_MODEL_PATH)) == STORED_MODEL_SCORES
    assert count_fallback_warnings(caplog) == 1


@pytest.mark.parametrize("accelerator", [None, torch.device("cpu", 0)])
def test_working_or_absent_accelerator_causes_no_warning(accelerator, monkeypatch, caplog):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", Mock(return_value=accelerator))
    extractor = hybrid_ie.load(STORED_MODEL_PATH)
    assert get_encoder_device(extractor) == (accelerator or torch.device("cpu"))
    assert not count_fallback_warnings(caplog)


def test_accelerator_without_memory_for_the_weights_is_unusable(monkeypatch, caplog):
    accelerator = torch.device("cpu", 0)

    def move_weights(network, device):
        if device == accelerator:
            raise torch.OutOfMemoryError("out of memory")
        return torch.nn.Module.to(network, device)

    monkeypatch.setattr(torch.accelerator, "current_accelerator", Mock(return_value=accelerator))
    monkeypatch.setattr(TokenClassifier, "to", move_weights)
    assert extract_encoder_scores(hybrid_ie.load(STORED_MODEL_PATH)) == STORED_MODEL_SCORES
    assert count_fallback_warnings(caplog) == 1
    with pytest.raises(InputError, match="'cpu:0' cannot be used: out of memory"):
        hybrid_ie.load(STORED_MODEL_PATH, device="cpu:0")


def test_training_falls_back_to_the_cpu_and_does_not_store_the_device(
    unusable_accelerator, tiny_encoder_directory, caplog
):
    documents = generate_theft_documents(12)
    options = {"system": "encoder", "encoder": tiny_encoder_directory}
    explicit_model = hybrid_ie.train(documents, device="cpu", **options)
    assert not count_fallback_warnings(caplog)
    fallback_model = hybrid_ie.train(documents, **options)
    assert count_fallback_warnings(caplog) == 1
    assert explicit_model.to_bytes() == fallback_model.to_bytes()


@pytest.mark.parametrize("device", ["meta", "cuda:99", "gpu", ""])
def test_explicit_unusable_device_is_refused_before_any_download(device, monkeypatch):
    monkeypatch.setattr(pretrained, "snapshot_download", download := Mock())
    expected_message = f"^The device {device!r} cannot be used"
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.load(STORED_MODEL_PATH, device=device)
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.train(generate_theft_documents(12), system="encoder", device=device)
    download.assert_not_called()


def test_device_is_refused_without_an_encoder():
    for options in {}, {"patterns": "terrorism"}:
        with pytest.raises(InputError, match=r"has no encoder.*Omit --device"):
            hybrid_ie.load(device="cpu", **options)
    for options in {}, {"system": "tier"}, {"teacher": "terrorism"}:
        with pytest.raises(InputError, match="Add --system encoder, or omit --device"):
            hybrid_ie.train(generate_theft_documents(12), device="cpu", **options)


def test_device_applies_to_the_encoder_of_a_teacher(unusable_accelerator, caplog):
    documents = [replace(document, events=None) for document in generate_theft_documents(20)]
    model = hybrid_ie.train(documents, teacher=STORED_MODEL_PATH, device="cpu")
    assert model.system == "default"
    assert not count_fallback_warnings(caplog)


def test_device_changes_neither_the_given_model_nor_the_provenance():
    model = hybrid_ie.Model.load(STORED_MODEL_PATH)
    default_extractor = hybrid_ie.load(model)
    default_device = get_encoder_device(default_extractor)
    explicit_extractor = hybrid_ie.load(model, device="cpu:0")
    assert get_encoder_device(explicit_extractor) == torch.device("cpu:0")
    assert model.scorer.device is None
    assert get_encoder_device(default_extractor) == default_device
    assert explicit_extractor.made_by == default_extractor.made_by


def test_device_survives_pickling_for_workers(unusable_accelerator, caplog):
    extractor = pickle.loads(pickle.dumps(hybrid_ie.load(STORED_MODEL_PATH, device="cpu:0")))
    assert extract_encoder_scores(extractor) == STORED_MODEL_SCORES
    assert get_encoder_device(extractor) == torch.device("cpu:0")
    assert not count_fallback_warnings(caplog)


@pytest.mark.parametrize(
    "arguments",
    [
        ["extract", "-", "--model", STORED_MODEL_PATH],
        ["why", "-", "jewels", "--model", STORED_MODEL_PATH],
        ["train", "-", "--system", "encoder", "-o", "unused.model"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_commands_pass_on_the_device_option(arguments, tmp_path):
    process = run_cli(*arguments, "--device", "meta", stdin=THEFT_TEXT, status=2, cwd=tmp_path)
    assert "The device 'meta' cannot be used" in process.stderr
