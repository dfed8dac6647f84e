"""The readers of saved web pages, Word files and spaCy DocBin files.

These formats have no columns. The readers accept `columns` to share the table readers' signature.
"""

from collections.abc import Iterator
from pathlib import Path

lazy import docx
lazy import trafilatura
lazy from spacy.tokens import DocBin
lazy from spacy.vocab import Vocab

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.text import read_text
from hybrid_ie.records import Document

_MIN_RELEVANT_CATEGORY_SCORE = 0.5

# A paragraph's runs of text, including those inside links and tracked insertions, and excluding
# tracked deletions and the sources of tracked moves.
_VISIBLE_RUNS_XPATH = "./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r"


def read_web_page(path: Path, source_name: str, columns: Columns) -> Iterator[Document]:
    """Yield the article of an HTML page with its date, without navigation, ads or comments.

    Raises:
        InputError: The page has no article text.
    """
    article = trafilatura.bare_extraction(
        read_text(path),
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not isinstance(article, trafilatura.settings.Document) or not article.text:
        raise InputError(
            f"{source_name}: no article text was found in this page. Save its text as a .txt file."
        )
    text = article.text.replace("\n", "\n\n")  # trafilatura writes one line per paragraph
    yield Document(source_name, text, source_location=source_name, date=article.date)


def read_word_file(path: Path, source_name: str, columns: Columns) -> Iterator[Document]:
    """Yield one document with every paragraph of a .docx file's body, including its tables."""
    body = docx.Document(str(path)).element.body
    paragraphs = (
        "".join(run.text for run in paragraph.xpath(_VISIBLE_RUNS_XPATH))
        for paragraph in body.xpath(".//w:p")
    )
    text = "\n\n".join(filter(str.strip, paragraphs))
    yield Document(source_name, text, source_location=source_name)


def read_doc_bin(path: Path, source_name: str, columns: Columns) -> Iterator[Document]:
    """Yield the text of each Doc, with `user_data["id"]` and `cats["relevant"]` where present.

    Stored parses are ignored, since a model must run on the parser that it was trained with.
    """
    docs = DocBin(store_user_data=True).from_disk(path).get_docs(Vocab())
    for doc_number, doc in enumerate(docs, 1):
        location = f"{source_name}:{doc_number}"
        category_score = doc.cats.get("relevant")
        relevant = None
        if category_score is not None:
            relevant = category_score >= _MIN_RELEVANT_CATEGORY_SCORE
        document_id = str(doc.user_data.get("id", location))
        yield Document(document_id, doc.text, relevant, source_location=location)
