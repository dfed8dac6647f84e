"""Test one preprocessor, and one extractor, in several threads and across a fork."""

import multiprocessing
import pickle
import random
import string
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from conftest import load_rules

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.nlp import parser
from hybrid_ie.nlp import preprocessor as preprocessor_module
from hybrid_ie.nlp.preprocessor import Preprocessor

THREAD_COUNT = 4
TIMEOUT_SECONDS = 60
RACE_WINDOW_SECONDS = 0.2
SENTENCE = "Rebels kidnapped the mayor."


@pytest.fixture(autouse=True)
def uncached_parser(monkeypatch):
    """Parse every sentence, in a memory zone as after MAX_PERMANENT_VOCABULARY_SIZE words."""
    monkeypatch.setenv("HYBRID_IE_CACHE_MB", "0")
    monkeypatch.setattr(parser, "MAX_PERMANENT_VOCABULARY_SIZE", 0)


def map_in_threads(function, arguments):
    with ThreadPoolExecutor(THREAD_COUNT) as executor:
        return list(executor.map(function, arguments, timeout=TIMEOUT_SECONDS))


def generate_texts_with_new_words(count):
    generator = random.Random(0)

    def generate_name():
        return "".join(generator.choices(string.ascii_lowercase, k=8)).title()

    return [
        f"Rebels kidnapped {generate_name()} {generate_name()} near {generate_name()}."
        for _ in range(count)
    ]


def test_threaded_extraction_equals_serial_extraction():
    extractor = load_rules("kidnapped <object> | Victim")
    texts = generate_texts_with_new_words(100)

    def extract_result(text):
        (result,) = extractor.extract(text)
        return result

    threaded_results = map_in_threads(extract_result, texts)
    assert [result.error for result in threaded_results if result.error] == []
    assert all(result.events for result in threaded_results)
    assert threaded_results == [extract_result(text) for text in texts]


@pytest.mark.parametrize(
    ("module", "loader_name"),
    [
        (preprocessor_module, "load_lexicon"),
        (preprocessor_module, "SemanticClasses"),
        (preprocessor_module, "ParseCache"),
        (parser, "get_pipeline_directory"),
    ],
)
def test_concurrent_first_use_loads_a_resource_once(module, loader_name, monkeypatch):
    original_loader, calls = getattr(module, loader_name), []

    def load_slowly(*arguments):
        calls.append(arguments)
        time.sleep(RACE_WINDOW_SECONDS)
        return original_loader(*arguments)

    monkeypatch.setattr(module, loader_name, load_slowly)
    shared_preprocessor = Preprocessor()

    def use_resources(text):
        return shared_preprocessor.semantic_classes, shared_preprocessor.parse_texts([text])

    map_in_threads(use_resources, [SENTENCE] * THREAD_COUNT)
    assert len(calls) == 1


def test_blas_limits_of_separate_preprocessors_do_not_interleave(monkeypatch):
    transitions = []

    @contextmanager
    def record_limit():
        transitions.append("enter")
        time.sleep(RACE_WINDOW_SECONDS)
        yield
        transitions.append("exit")

    preprocessors = [Preprocessor(), Preprocessor()]
    for instance in preprocessors:
        instance.parse_texts([SENTENCE])
    monkeypatch.setattr(parser, "limit_blas_threads", record_limit)
    map_in_threads(lambda instance: instance.parse_texts([SENTENCE]), preprocessors)
    assert transitions == ["enter", "exit", "enter", "exit"]


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_process_forked_during_a_parse_can_parse(monkeypatch):
    shared_preprocessor = Preprocessor()
    (expected,) = shared_preprocessor.parse_texts([SENTENCE])
    is_parsing = threading.Event()

    @contextmanager
    def delay_parse():
        is_parsing.set()
        time.sleep(RACE_WINDOW_SECONDS)
        with limit_blas_threads():  # This takes a second lock, which a fork also waits for.
            yield
        is_parsing.clear()

    def parse_in_child():
        assert not is_parsing.is_set(), "the child inherited a parser in use"
        # A new thread blocks even on a reentrant lock that the forking thread still holds.
        ((actual,),) = map_in_threads(shared_preprocessor.parse_texts, [[SENTENCE]])
        assert actual.heads == expected.heads

    monkeypatch.setattr(parser, "limit_blas_threads", delay_parse)
    thread = threading.Thread(target=shared_preprocessor.parse_texts, args=[[SENTENCE]])
    thread.start()
    assert is_parsing.wait(TIMEOUT_SECONDS)
    child = multiprocessing.get_context("fork").Process(target=parse_in_child)
    child.start()
    child.join(TIMEOUT_SECONDS)
    child.kill()
    thread.join()
    assert child.exitcode == 0
    assert map_in_threads(shared_preprocessor.parse_texts, [[SENTENCE]])


def test_used_preprocessor_can_be_pickled():
    preprocessor = Preprocessor()
    (expected,) = preprocessor.parse_texts([SENTENCE])
    (actual,) = pickle.loads(pickle.dumps(preprocessor)).parse_texts([SENTENCE])
    assert actual.heads == expected.heads
