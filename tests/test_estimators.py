"""The contract that every registered system's estimator keeps."""

import pickle
import sys
import textwrap
from importlib.util import find_spec, module_from_spec, spec_from_file_location

import pytest
from conftest import extract_events, generate_theft_documents, get_fillers
from sklearn.base import clone

import hybrid_ie
from hybrid_ie import Document, Model
from hybrid_ie.models.fitted import NotFittedError
from hybrid_ie.models.registry import SYSTEMS, System, create_estimator
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument

HYPERPARAMETERS = {"encoder": {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}}
TRAINING_DOCUMENTS = generate_theft_documents(40)
NEW_DOCUMENTS = generate_theft_documents(20, seed=1)


@pytest.fixture(scope="module", params=SYSTEMS)
def system(request):
    if request.param == "encoder" and not find_spec("torch"):
        pytest.skip("the encoder extra is not installed")
    return request.param


@pytest.fixture(scope="module")
def model(system):
    return hybrid_ie.train(TRAINING_DOCUMENTS, system=system, **HYPERPARAMETERS.get(system, {}))


def summarize_predictions(estimator, documents=NEW_DOCUMENTS):
    """Return the predictions as plain values that can be compared."""
    return [
        (
            relevance,
            [
                (argument.get_mention(), argument.role, argument.confidence, argument.evidence)
                for argument in arguments
            ],
        )
        for relevance, arguments in estimator.predict(list(map(ParsedDocument, documents)))
    ]


def test_constructor_only_stores_hyperparameters(system):
    estimator = create_estimator(system, seed=7)
    assert estimator.get_params()["seed"] == 7
    assert estimator.get_params().items() <= vars(estimator).items()
    assert not [name for name in vars(estimator) if name.endswith("_")]


def test_predict_before_fit_raises(system):
    with pytest.raises(NotFittedError):
        summarize_predictions(create_estimator(system))


def test_clone_copies_hyperparameters_and_is_unfitted(model):
    cloned = clone(model.scorer)
    assert cloned.get_params() == model.scorer.get_params()
    with pytest.raises(NotFittedError):
        summarize_predictions(cloned)


def test_learned_attributes_end_in_an_underscore(model):
    fields = model.scorer.get_stored_fields().values()
    assert all(field.attribute.endswith("_") for field in fields)


def test_refit_returns_self_and_forgets_the_first_fit(model, preprocessor):
    estimator = clone(model.scorer)
    other_documents = generate_theft_documents(16, seed=5)
    summarize_predictions(estimator.fit(TrainingSet(other_documents, preprocessor)))
    assert estimator.fit(TrainingSet(TRAINING_DOCUMENTS, preprocessor)) is estimator
    assert summarize_predictions(estimator) == summarize_predictions(model.scorer)


def test_predict_does_not_change_the_model(model):
    digest = model.compute_digest()
    assert summarize_predictions(model.scorer) == summarize_predictions(model.scorer)
    assert model.compute_digest() == digest


def test_predict_accepts_empty_inputs(model):
    assert model.scorer.predict([]) == []
    ((_, arguments),) = summarize_predictions(model.scorer, [Document("empty", "")])
    assert arguments == []


def test_saving_and_pickling_preserve_predictions(model):
    expected = summarize_predictions(model.scorer)
    loaded = Model.from_bytes(model.to_bytes())
    assert summarize_predictions(loaded.scorer) == expected
    assert loaded.to_bytes() == model.to_bytes()
    assert summarize_predictions(pickle.loads(pickle.dumps(model.scorer))) == expected


def test_learns_the_task_and_explains_itself(model):
    extractor = hybrid_ie.load(model)
    assert (
        hybrid_ie.evaluate(NEW_DOCUMENTS, extractor.extract(NEW_DOCUMENTS))["head/Culprit"].f1 > 80
    )
    assert any(importance.features for importance in model.lessons())
    (explanation,) = hybrid_ie.why(extractor, "Farmers expect a good harvest.", "good")
    assert explanation.dropped_by


LEXICON_BASELINE = """
    from hybrid_ie.models.estimator import Estimator
    from hybrid_ie.models.fitted import store_as
    from hybrid_ie.nlp.phrases import find_noun_phrases
    from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction
    from hybrid_ie.records import Evidence

    class LexiconModel(Estimator):
        labels_by_word_: dict[str, tuple[str, str]] = store_as("labels_by_word")

        def _fit(self, training_set):
            self.labels_by_word_ = {
                sentence.lower[head]: (gold.role, gold.event.type)
                for (sentence, head), (gold, *_) in training_set.gold_by_head.items()
            }

        def predict(self, documents, *, min_confidence=0):
            return [DocumentPrediction(1, list(self._find_arguments(document))) for document in documents]

        def list_feature_importances(self, top_k):
            return iter(())

        def _find_arguments(self, document):
            self.preprocessor_.parse_sentences([(document, index) for index in range(len(document))])
            for sentence in document.sentences.values():
                for phrase in find_noun_phrases(sentence, self.preprocessor_.semantic_classes):
                    if labels := self.labels_by_word_.get(phrase.head_word):
                        yield ArgumentPrediction(phrase, labels[0], 1, Evidence("lexicon"), labels[1])
"""


def test_new_baseline_needs_one_file_and_one_registry_line(tmp_path, monkeypatch):
    (path := tmp_path / "lexicon.py").write_text(textwrap.dedent(LEXICON_BASELINE))
    spec = spec_from_file_location("hybrid_ie.models.baselines.lexicon", path)
    monkeypatch.setitem(sys.modules, spec.name, module := module_from_spec(spec))
    spec.loader.exec_module(module)
    monkeypatch.setitem(SYSTEMS, "lexicon", System("baselines.lexicon:LexiconModel"))

    hybrid_ie.train(TRAINING_DOCUMENTS, system="lexicon").save(tmp_path / "lexicon.model")
    extractor = hybrid_ie.load(tmp_path / "lexicon.model")
    assert get_fillers(*extract_events(extractor, "They sold the jewels.")) == {
        ("Property", "jewels")
    }
    assert Model.load(tmp_path / "lexicon.model").training.scores["head"].recall > 80
