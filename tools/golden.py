"""Record the outputs of every system, or compare two recordings, to check a refactoring.

    python tools/golden.py record DATA_DIRECTORY OUTPUT_DIRECTORY [CASE_GLOB ...]
    python tools/golden.py compare EXPECTED_DIRECTORY ACTUAL_DIRECTORY

Cases call only the documented interface, so PYTHONPATH can select any release to record.
Recordings quote the corpora: keep them out of the repository.
"""

import json
import math
import sys
import tempfile
import time
from dataclasses import astuple, replace
from fnmatch import fnmatch
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import hybrid_ie
from hybrid_ie import PatternSet, Scenario

TOLERANCE = 1e-6
MAX_REPORTED_DIFFERENCES = 5
STORED_DIRECTORY = Path(__file__).parent.parent / "tests/stored"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BASELINE_SYSTEMS = [
    "tier", "allsent", "eventsent", "rolesent", "eventsent+rolesent",
    "domdoc/eventsent+domdoc/rolesent", "eventsent+domdoc/rolesent",
    "glacier", "autoslog-ts", "semantic-affinity",
]  # fmt: skip
FIXTURE_TEXTS = [
    "Burglars stole the jewels overnight. The owner was identified as Nina Ford.",
    "Raiders burned the paintings. Thieves stole the coins and the medals in Leeds on Monday.",
    "The museum will display the cameras in spring. The maker recalled its toys.",
    "Rebels bombed a bank in Lima on 3 May 2024, killing two guards. Three died in a flood.",
]
REVIEWED_PATTERNS = """<subject> was killed | | | rejected
attack on <noun> | Target | | rejected
condemned <object> | Target | attack | accepted
murder of <noun> | Victim | | accepted"""


def read_split(data_directory, name, count=None):
    return list(islice(hybrid_ie.read_documents(data_directory / f"{name}.jsonl"), count))


def remove_annotations(documents, *, keep_labels=False):
    return [
        replace(document, events=None, relevant=document.label if keep_labels else None)
        for document in documents
    ]


def record_results(extractor, documents):
    """Return the JSON Lines records, without provenance, and both kinds of CSV table."""
    results = list(extractor.extract(documents))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "results.jsonl")
        hybrid_ie.save_results(results, path)
        records = [json.loads(line) | {"made_by": None} for line in path.open(encoding="utf-8")]
        tables = {}
        for row_unit in ("events", "fillers"):
            hybrid_ie.save_results(results, path.with_suffix(".csv"), rows=row_unit)
            tables[row_unit] = path.with_suffix(".csv").read_text(encoding="utf-8").splitlines()
    return {"results": records, "tables": tables}


def record_explanations(extractor, documents):
    """Return the stage that dropped each of some long words, with its scores and patterns."""
    return [
        [explanation.dropped_by, explanation.scores, explanation.patterns]
        for document in documents
        for word in [word for word in document.text.split() if word.isalpha() and word[6:]][2:12]
        for explanation in hybrid_ie.why(extractor, document, word)[:1]
    ]


def record_extraction(documents, *arguments, **options):
    extractor = hybrid_ie.load(*arguments, **options)
    explanations = record_explanations(extractor, documents[:4])
    return record_results(extractor, documents) | {"explanations": explanations}


def record_training(training_documents, test_documents, *arguments, **options):
    model = hybrid_ie.train(training_documents, *arguments, seed=1, **options)
    with tempfile.TemporaryDirectory() as directory:
        model.save(path := Path(directory, "trained.model"))
        outputs = record_extraction(test_documents, path)
    scores = {name: astuple(score) for name, score in model.training.scores.items()}
    return outputs | {"scores": scores, "lessons": model.lessons()}


def record_patterns(patterns):
    with tempfile.TemporaryDirectory() as directory:
        patterns.save(path := Path(directory, "recorded.patterns"))
        lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith(("#", "===="))]


def record_bootstrap(documents, scenario, **options):
    result = hybrid_ie.bootstrap(documents, scenario, **options)
    return [record_patterns(result.patterns), result.relevance, len(result.rounds)]


def record_evaluation(documents):
    results = list(hybrid_ie.load().extract(documents))
    scores = hybrid_ie.evaluate(documents, results)
    return {
        "scores": {name: astuple(score) for name, score in scores.items()},
        "mistakes": list(map(astuple, hybrid_ie.mistakes(documents, results))),
        "costs": list(map(astuple, hybrid_ie.mistake_costs(documents, results))),
        "graph": list(hybrid_ie.natural_scenarios(results).edges(data=True)),
    }


def list_cases(data_directory):
    """Return a function of no arguments for each case, by case name."""
    read = partial(read_split, data_directory)
    muc_train, muc_tune = read("muc4-full/train", 250), read("muc4-full/tune")
    casie_train, casie_tune = read("casie/train", 60), read("casie/tune", 30)
    news, background = read("wikinews/tune"), read("bbc/train", 60)
    mixed = muc_tune[:60] + news[:40]
    fixtures = [hybrid_ie.Document(str(i), text) for i, text in enumerate(FIXTURE_TEXTS)]
    scenario, detailed = Scenario.load("terrorism"), Scenario.load("terrorism-detailed")
    unannotated = remove_annotations(muc_train)
    labeled = remove_annotations(muc_train, keep_labels=True)
    reviewed = PatternSet.parse(REVIEWED_PATTERNS)
    succession = list(hybrid_ie.read_documents(*sorted(Path("corpora/succession").iterdir())))
    extract, train = record_extraction, partial(record_training, muc_train, muc_tune[:40])

    cases = {
        "extract-builtin": partial(extract, muc_tune + news + read("wikievents/tune")),
        "extract-threshold": partial(extract, mixed, threshold=0.03),
        "extract-hard": partial(extract, mixed, conditioning="hard"),
        "extract-unconditioned": partial(extract, mixed, conditioning="none", threshold=0.5),
        "extract-overrides": partial(extract, mixed, "terrorism", patterns=reviewed),
        "rules-terrorism": partial(extract, mixed, patterns="terrorism"),
        "rules-hard": partial(extract, mixed, patterns="terrorism", conditioning="hard"),
        "rules-unconditioned": partial(
            extract, mixed, patterns="terrorism", conditioning="none", threshold=0.4
        ),
        "rules-cyber": partial(extract, casie_tune, patterns="cyber"),
        "rules-groups": lambda: extract(
            succession,
            patterns=hybrid_ie.bootstrap(succession, Scenario.load("succession")).patterns,
        ),
        "evaluate": partial(record_evaluation, muc_tune),
        "induce-labels": lambda: record_patterns(
            hybrid_ie.induce(labeled, detailed, background=background)
        ),
        "induce-annotations": lambda: record_patterns(hybrid_ie.induce(muc_train)),
        "induce-both": lambda: record_patterns(hybrid_ie.induce(muc_train, detailed)),
        "induce-rlogf": lambda: record_patterns(hybrid_ie.induce(labeled, ranking="rlogf")),
        "train-default": train,
        "train-options": partial(
            train,
            detailed,
            patterns=PatternSet.load("terrorism"),
            tune=muc_tune[100:],
            background=background,
        ),
        "train-unannotated": partial(record_training, unannotated, mixed, detailed),
        "train-mixed": partial(
            record_training,
            muc_train[:60] + unannotated[60:],
            mixed,
            patterns=PatternSet.load("terrorism"),
        ),
        "train-teacher": partial(record_training, unannotated[:120], mixed, teacher="terrorism"),
        "train-casie": partial(record_training, casie_train, casie_tune),
        "train-ace": partial(
            record_training, casie_train, casie_tune, system="ace", background=background
        ),
    }
    for system in BASELINE_SYSTEMS:
        cases[f"train-baseline-{system.replace('/', '-')}"] = partial(train, system=system)
    for algorithm in ("default", "yangarber", "counter-training"):
        cases[f"bootstrap-{algorithm}"] = partial(
            record_bootstrap, unannotated + news, scenario, algorithm=algorithm
        )
    for path in sorted(STORED_DIRECTORY.glob("format-1/*.model")):
        cases[f"stored-{path.stem}"] = partial(extract, fixtures, path)
    cases["stored-patterns"] = partial(
        extract, fixtures, patterns=STORED_DIRECTORY / "format-1/recalls.patterns"
    )
    cases["stored-scenario"] = partial(
        extract, fixtures + mixed, scenario=STORED_DIRECTORY / "format-1/scenario.toml"
    )
    if find_spec("torch"):
        stored_encoder = STORED_DIRECTORY / "format-2/encoder.model"
        cases["encoder-stored"] = partial(extract, fixtures, stored_encoder)
        cases["encoder-trained"] = partial(
            record_training, muc_train[:50], muc_tune[:20], system="encoder", encoder=SMALL_ENCODER
        )
    return cases


def record_cases(data_directory, output_directory, case_globs):
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, run_case in list_cases(data_directory).items():
        if any(fnmatch(name, case_glob) for case_glob in case_globs or ["*"]):
            start_time = time.process_time()
            (output_directory / f"{name}.json").write_text(json.dumps(run_case()), encoding="utf-8")
            print(f"{name}: {time.process_time() - start_time:.1f} CPU seconds", flush=True)


def find_differences(expected, actual, path):
    """Yield a description of each value that differs. Fields that `actual` adds are allowed."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from find_differences(value, actual.get(key), f"{path}.{key}")
        if path.endswith(("roles", "scores")) and actual.keys() - expected.keys():
            yield f"{path}: unexpected keys {sorted(actual.keys() - expected.keys())}"
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield f"{path}: expected {len(expected)} items, got {len(actual)}"
        for index, pair in enumerate(zip(expected, actual, strict=False)):
            yield from find_differences(*pair, f"{path}[{index}]")
    elif isinstance(expected, float) and isinstance(actual, float):
        if not math.isclose(expected, actual, rel_tol=0, abs_tol=TOLERANCE):
            yield f"{path}: expected {expected}, got {actual}"
    elif expected != actual:
        yield f"{path}: expected {expected!r:.200}, got {actual!r:.200}"


def compare_recordings(expected_directory, actual_directory):
    """Print the differences in each case of `actual_directory`. Return whether all are equal."""
    difference_counts = []
    for actual_path in sorted(actual_directory.glob("*.json")):
        expected, actual = (
            json.loads(path.read_text(encoding="utf-8"))
            for path in (expected_directory / actual_path.name, actual_path)
        )
        differences = list(find_differences(expected, actual, ""))
        difference_counts.append(len(differences))
        print(f"{actual_path.stem}: {len(differences)} differences")
        for difference in differences[:MAX_REPORTED_DIFFERENCES]:
            print(f"  {difference}")
    return bool(difference_counts) and not any(difference_counts)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["record", data_directory, output_directory, *case_globs]:
            record_cases(Path(data_directory), Path(output_directory), case_globs)
        case ["compare", expected_directory, actual_directory]:
            sys.exit(not compare_recordings(Path(expected_directory), Path(actual_directory)))
        case _:
            sys.exit(__doc__)
