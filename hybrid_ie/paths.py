"""The locations of shipped resources and of the user's cache."""

from pathlib import Path

from platformdirs import user_cache_path

from hybrid_ie.errors import InputError, format_suggestion

_MODEL_SUFFIX = ".model"
_ZIP_SIGNATURE = b"PK"
_OWNER_ONLY_MODE = 0o700

_PACKAGE_DIRECTORY = Path(__file__).parent

# A wheel holds a copy of the checkout's patterns/ and of one sample corpus inside the package.
if (_PACKAGE_DIRECTORY / "shipped").is_dir():
    RESOURCE_DIRECTORY = _PACKAGE_DIRECTORY / "shipped"
    SAMPLE_DIRECTORY = _PACKAGE_DIRECTORY / "sample"
else:
    RESOURCE_DIRECTORY = _PACKAGE_DIRECTORY.parent / "patterns"
    SAMPLE_DIRECTORY = _PACKAGE_DIRECTORY.parent / "corpora/recalls"


def get_cache_directory() -> Path:
    """Return the user's cache directory, creating it if necessary.

    Only its owner can read it, because cached parses contain the text of documents.

    Raises:
        InputError: The directory cannot be created.
    """
    cache_directory = user_cache_path("hybrid-ie", appauthor=False)
    try:
        cache_directory.mkdir(mode=_OWNER_ONLY_MODE, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{cache_directory}: cannot create the cache directory ({error.strerror}). "
            "Set XDG_CACHE_HOME to a writable directory."
        ) from None
    return cache_directory


def resolve_resource_path(name: str | Path, suffix: str) -> Path:
    """Return the path `name` if a file exists there, or else the shipped file of that name.

    Args:
        name: A path, or the name of a shipped file with or without its suffix.
        suffix: The suffix of the kind of resource, such as ".model".

    Raises:
        InputError: There is no such file, and no shipped one.
    """
    path = Path(name)
    if path.exists() and not path.is_dir():
        return path
    shipped_paths = {
        shipped_path.stem: shipped_path
        for shipped_path in sorted(RESOURCE_DIRECTORY.glob(f"*{suffix}"))
    }
    stem = str(name).removesuffix(suffix)
    if stem in shipped_paths and path.suffix in ("", suffix):
        return shipped_paths[stem]
    raise InputError(
        f"{name}: no such file. Check the path, or specify the name of a shipped {suffix} file. "
        f"{format_suggestion(stem, shipped_paths)}"
    )


def is_model_file(path: str | Path) -> bool:
    """Return whether `path` ends in ".model" or is a zip archive, without validating it."""
    if Path(path).is_file() and Path(path).suffix != _MODEL_SUFFIX:
        with Path(path).open("rb") as stream:
            return stream.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE
    return str(path).endswith(_MODEL_SUFFIX)
