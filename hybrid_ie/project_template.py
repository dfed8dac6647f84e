"""The project directory that `init` creates: a commented scenario and sample articles."""

import shutil
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.io.sources import read_documents
from hybrid_ie.paths import RESOURCE_DIRECTORY, SAMPLE_DIRECTORY


def init(folder: str | Path) -> None:
    """Create a sample project about product recalls, for the user to adapt.

    It consists of scenario.toml, the training articles in articles/relevant and
    articles/irrelevant, the same articles with annotations in annotated.jsonl, and articles to
    extract from in new.

    Args:
        folder: The project directory, which is created if necessary.

    Raises:
        InputError: One of the paths already exists. Nothing is overwritten.
    """
    project_directory = Path(folder)
    scenario_path = project_directory / "scenario.toml"
    training_directory = project_directory / "articles"
    new_article_directory = project_directory / "new"
    annotation_path = project_directory / "annotated.jsonl"
    for path in (scenario_path, annotation_path, training_directory, new_article_directory):
        if path.exists():
            raise InputError(f"{path} already exists. Specify the path of a new directory.")

    for label in ("relevant", "irrelevant"):
        _write_text_files(SAMPLE_DIRECTORY / f"{label}.jsonl", training_directory / label)
    # copyfile does not copy permissions, which may be read-only in an installed package.
    new_article_directory.mkdir()
    for sample_path in (SAMPLE_DIRECTORY / "new").iterdir():
        shutil.copyfile(sample_path, new_article_directory / sample_path.name)
    shutil.copyfile(RESOURCE_DIRECTORY / "recalls.toml", scenario_path)
    shutil.copyfile(SAMPLE_DIRECTORY / annotation_path.name, annotation_path)


def _write_text_files(corpus_path: Path, output_directory: Path) -> None:
    """Write the documents of a corpus to 01.txt, 02.txt and so on."""
    output_directory.mkdir(parents=True)
    for file_number, document in enumerate(read_documents(corpus_path), 1):
        text_path = output_directory / f"{file_number:02}.txt"
        text_path.write_text(document.text + "\n", encoding="utf-8")
