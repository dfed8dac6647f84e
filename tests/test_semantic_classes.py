"""Test that semantic classes do not depend on the order of their seed-word file."""

import random
import runpy
import shutil
import tomllib

import tomlkit

from hybrid_ie.nlp import semantic_classes
from hybrid_ie.nlp.semantic_classes import (
    NOUN_CLASSES,
    PROPER_NAME_CLASSES,
    SEED_WORDS_PATH,
    SEMANTIC_CLASSES,
)

STORED_CLASS_ORDER = """person organization place facility vehicle weapon technology information
money time quantity substance object organism disease body event abstraction nationality
unknown""".split()
SAMPLE_WORDS = "mayor embassy bank bogota fmln cuban hostage dynamite zzzunlisted".split()


def read_seed_words():
    return tomllib.loads(SEED_WORDS_PATH.read_text(encoding="utf-8"))


def shuffle_seed_words(seed_words, seed):
    """Return a copy of `seed_words` with its tables, classes and words in a random order."""
    generator = random.Random(seed)

    def shuffle_items(items):
        return generator.sample(list(items), len(items))

    return {
        table_name: {
            class_name: " ".join(shuffle_items(words.split()))
            for class_name, words in shuffle_items(table.items())
        }
        for table_name, table in shuffle_items(seed_words.items())
    }


def compute_outputs(seed_words, lexicon, directory):
    """Return the class order and the results of a copy of the module that reads `seed_words`."""
    (directory / "english").mkdir(parents=True)
    seed_words_path = directory / "english" / SEED_WORDS_PATH.name
    seed_words_path.write_text(tomlkit.dumps(seed_words), encoding="utf-8")
    module_globals = runpy.run_path(str(shutil.copy(semantic_classes.__file__, directory)))
    classes = module_globals["SemanticClasses"](lexicon)
    return (
        module_globals["SEMANTIC_CLASSES"],
        [classes.classify_noun(word) for word in SAMPLE_WORDS],
        [list(classes.score_name(word).items()) for word in SAMPLE_WORDS],
    )


def test_class_order_is_that_of_stored_models():
    assert list(SEMANTIC_CLASSES) == STORED_CLASS_ORDER


def test_seed_word_file_and_code_have_the_same_classes():
    seed_words = read_seed_words()
    assert set(seed_words["nouns"]) == set(NOUN_CLASSES)
    assert set(seed_words["names"]) == set(PROPER_NAME_CLASSES)
    assert set(SEMANTIC_CLASSES) >= set(PROPER_NAME_CLASSES)


def test_reordering_the_seed_word_file_changes_no_score(preprocessor, tmp_path):
    seed_words = read_seed_words()
    for class_name in ("organization", "place", "money"):  # "facility" already lists this word.
        seed_words["nouns"][class_name] += " bank"
    expected = compute_outputs(seed_words, preprocessor.lexicon, tmp_path / "original")
    for seed in range(3):
        shuffled_words = shuffle_seed_words(seed_words, seed)
        actual = compute_outputs(shuffled_words, preprocessor.lexicon, tmp_path / str(seed))
        assert actual == expected
