"""Training on the pseudo-labels of a teacher, or of any other labeler."""

import json

import pytest
from conftest import extract_events, generate_theft_documents, get_fillers, run_cli

import hybrid_ie
from hybrid_ie import Annotation, Document, Event, InputError, Mention, Scenario
from hybrid_ie.labeling.teacher_labeler import TeacherLabeler

TEXT = "Burglars stole the violins overnight. The owner was identified as Mark Ellis."


def remove_annotations(documents):
    return [Document(f"u{document.id}", document.text) for document in documents]


class LookupLabeler:
    """Labels the texts of `documents` with their events, and abstains on all others."""

    def __init__(self, documents):
        self.annotations = {document.text: Annotation(document.events) for document in documents}

    def label_documents(self, documents, scenario):
        return (self.annotations.get(document.text) for document in documents)


def test_train_accepts_a_custom_labeler_that_abstains():
    documents = generate_theft_documents(60)
    corpus = [*remove_annotations(documents), Document("unknown", "The tide is high.")]
    model = hybrid_ie.train(corpus, labeler=LookupLabeler(documents))
    assert model.training.counts == {
        "pseudo_labeled_documents": 60,
        "pseudo_labeled_documents_with_events": 30,
        "unlabeled_documents_excluded": 1,
    }
    assert ("Property", "violins") in get_fillers(*extract_events(hybrid_ie.load(model), TEXT))


def test_labeler_cannot_overwrite_annotations():
    documents = generate_theft_documents(40)
    labeler = LookupLabeler([Document("", document.text, events=()) for document in documents])
    model = hybrid_ie.train(documents, labeler=labeler)
    assert model.training.scores["head"].f1 > 90
    assert ("Property", "violins") in get_fillers(*extract_events(hybrid_ie.load(model), TEXT))


def test_labeler_that_skips_documents_raises_input_error():
    class EmptyLabeler:
        def label_documents(self, documents, scenario):
            return iter(())

    with pytest.raises(InputError, match="0 annotations for 12 documents"):
        hybrid_ie.train(remove_annotations(generate_theft_documents(12)), labeler=EmptyLabeler())


def test_labeler_offsets_select_one_occurrence():
    def build_document(index):
        text = f"Gate {index} stayed shut. Police closed the road. They never closed the road sign."
        start = text.index("road")
        event = Event("closure", {"Site": ((Mention("road", start, start + 4),),)})
        return Document(str(index), text, events=(event,))

    documents = list(map(build_document, range(30)))
    pseudo_labeled = hybrid_ie.train(
        remove_annotations(documents), labeler=LookupLabeler(documents)
    )
    (event,) = extract_events(hybrid_ie.load(pseudo_labeled), documents[0].text)
    assert event.roles == documents[0].events[0].roles


def test_teacher_annotations_keep_confidences(theft_model):
    labeler = TeacherLabeler(hybrid_ie.load(theft_model))
    (annotation,) = labeler.label_documents([Document("1", TEXT)], Scenario())
    mention = annotation.events[0].roles["Property"][0][0]
    assert mention.text == "violins" and 0 < mention.confidence <= 1


def test_teacher_labels_unannotated_documents(theft_model, tmp_path):
    theft_model.save(teacher_path := tmp_path / "teacher.model")
    lines = (
        json.dumps({"text": document.text}) for document in generate_theft_documents(60, seed=3)
    )
    (corpus_path := tmp_path / "corpus.jsonl").write_text("\n".join(lines))
    arguments = ["train", corpus_path, "--teacher", teacher_path, "-o"]
    assert "Pseudo-labeled documents: 60" in run_cli(*arguments, tmp_path / "student.model").stderr
    (event,) = extract_events(hybrid_ie.load(tmp_path / "student.model"), TEXT)
    expected_fillers = get_fillers(*extract_events(hybrid_ie.load(teacher_path), TEXT))
    assert (event.type, get_fillers(event)) == ("theft", expected_fillers)
    report = run_cli("inspect", tmp_path / "student.model").stdout
    assert "\nThresholds: " in report and "No scores" in report and "Scores on" not in report
    assert "one of the inputs" in run_cli(*arguments, teacher_path, status=2).stderr


def test_scores_are_withheld_when_the_teacher_may_have_seen_the_annotations(theft_model):
    annotated = generate_theft_documents(40)
    corpus = [*annotated, *remove_annotations(generate_theft_documents(40, seed=3))]
    assert not hybrid_ie.train(corpus, teacher=theft_model).training.scores
    tuned = hybrid_ie.train(corpus, teacher=theft_model, tune=generate_theft_documents(20, seed=4))
    assert tuned.training.scores["head"].f1 > 90
    with pytest.raises(InputError, match="nothing to label"):
        hybrid_ie.train(annotated, teacher=theft_model)


@pytest.mark.parametrize(
    ("annotated_count", "message"), [(20, "none of the annotated roles"), (0, "no event")]
)
def test_teacher_for_another_scenario_raises_input_error(annotated_count, message):
    irrelevant = remove_annotations(generate_theft_documents(20)[1::2])
    with pytest.raises(InputError, match=message):
        hybrid_ie.train(
            [*generate_theft_documents(annotated_count), *irrelevant], teacher="terrorism"
        )
