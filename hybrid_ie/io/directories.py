"""Reading a directory tree, without the files that are not documents."""

from collections.abc import Container
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.files import DocumentStream, is_muc_template_file, read_file_documents
from hybrid_ie.io.muc import TEMPLATE_FILE_PREFIX
from hybrid_ie.io.text import get_source_name, make_read_error
from hybrid_ie.records import Document, InvalidDocument

# Hidden files, and Microsoft Office lock files.
_IGNORED_PREFIXES = (".", "~$")

# Windows metadata, and brat configuration.
_IGNORED_FILE_NAMES = frozenset(
    "thumbs.db desktop.ini annotation.conf visual.conf tools.conf kb_shortcuts.conf".split()
)

# A browser saves the images and scripts of page.html in the directory page_files.
_PAGE_ASSETS_SUFFIX = "_files"


def read_directory_documents(
    directory: Path, columns: Columns, ancestors: frozenset[Path] = frozenset()
) -> DocumentStream:
    """Yield the documents of every file under `directory`, in order of path.

    An empty file gives an empty document, and an unreadable file gives an InvalidDocument.

    Args:
        directory: The root of the tree.
        columns: The columns to read from tables.
        ancestors: The resolved directories that are being read, to detect symbolic link cycles.

    Raises:
        InputError: `directory` itself cannot be listed.
    """
    resolved_directory = directory.resolve()
    if resolved_directory in ancestors:
        return
    try:
        entries = set(directory.iterdir())
    except OSError as error:
        raise make_read_error(directory, error) from None
    for path in sorted(entries):
        if _is_ignored(path) or is_sidecar(path, entries):
            continue
        source_name = get_source_name(path)
        try:
            if path.is_dir():
                yield from read_directory_documents(path, columns, ancestors | {resolved_directory})
            else:
                documents = read_file_documents(path, columns)
                empty_document = Document(source_name, "", source_location=source_name)
                yield next(documents, empty_document)
                yield from documents
        except InputError as error:
            yield InvalidDocument(source_name, str(error))


def is_sidecar(path: Path, input_paths: Container[Path]) -> bool:
    """Return whether `path` only accompanies another input, and so has no documents itself.

    That is true of MUC templates, and of brat annotations or a saved page's assets whose .txt or
    .html file is in `input_paths`.
    """
    if path.suffix.lower() == ".ann":
        return path.with_suffix(".txt") in input_paths
    if path.name.endswith(_PAGE_ASSETS_SUFFIX):
        stem = path.name.removesuffix(_PAGE_ASSETS_SUFFIX)
        return any(path.with_name(stem + suffix) in input_paths for suffix in (".html", ".htm"))
    return path.name.startswith(TEMPLATE_FILE_PREFIX) and is_muc_template_file(path)


def _is_ignored(path: Path) -> bool:
    return path.name.startswith(_IGNORED_PREFIXES) or path.name.lower() in _IGNORED_FILE_NAMES
