"""Loading a pretrained encoder from a directory or the Hugging Face hub. None of its code runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from hybrid_ie.errors import InputError
from hybrid_ie.models.encoder.config import parse_config, validate_architecture

MAX_PARAMETER_COUNT = 800_000_000
"""At two bytes each, this many fit within the size limit of a model file."""

_CONFIG_FILE = "config.json"
_FILE_PATTERNS = [
    _CONFIG_FILE, "model*.safetensors*", "*token*.json", "vocab.*", "merges.txt", "*.model",
]  # fmt: skip
# A configuration may name an attention kernel to download, so the choice is never left to it.
_NO_REMOTE_CODE: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager"}


class PretrainedEncoder(NamedTuple):
    """A transformer before fine-tuning, and its tokenizer.

    Attributes:
        name: Its name on the hub, or the last component of its directory. A full path may
            identify the user, and this name is stored in the model.
    """

    name: str
    transformer: transformers.PreTrainedModel
    tokenizer: Tokenizer


def load_pretrained(source: str) -> PretrainedEncoder:
    """Return the encoder in the directory `source`, or else the one of that name on the hub.

    Raises:
        InputError: If it cannot be found, or is not a supported text encoder.
    """
    try:
        if Path(source).is_dir():
            return _load_directory(Path(source), Path(source).resolve().name)
        _read_config(_download_files(source, [_CONFIG_FILE]))  # refuse it before the large download
        return _load_directory(_download_files(source, _FILE_PATTERNS), source)
    except Exception as error:  # the hub's client and transformers share no narrower class
        cause = str(error).strip().partition("\n")[0].rstrip(".: ")
        raise InputError(
            f"The encoder {source!r} cannot be used: {cause}. Set --encoder to the name of a "
            "text encoder on the Hugging Face hub, or to a directory that contains one."
        ) from None


def create_transformer(config_json: str) -> Any:
    """Return a randomly initialized transformer with the configuration `config_json`."""
    with _suppress_transformers_output():
        return transformers.AutoModel.from_config(  # type: ignore[no-untyped-call]
            parse_config(config_json), dtype="float32", **_NO_REMOTE_CODE
        )


def _download_files(repository: str, file_patterns: list[str]) -> Path:
    """Return the cache directory with the files of `repository` that match `file_patterns`."""
    try:
        return Path(snapshot_download(repository, allow_patterns=file_patterns, max_workers=1))
    except (OSError, ValueError) as error:
        raise InputError(
            "it is not a directory, and the hub does not have it or is unreachable "
            f"({type(error).__name__})"
        ) from None


def _load_directory(directory: Path, name: str) -> PretrainedEncoder:
    with _suppress_transformers_output(), torch.random.fork_rng(devices=[], device_type="cpu"):
        # Weights that the file lacks are drawn at random, and a resumed run needs the same ones.
        torch.default_generator.manual_seed(0)
        config = _read_config(directory)
        if not any(directory.glob("*.safetensors")):
            raise InputError("it has no safetensors weights, and other formats can run code")
        transformer = transformers.AutoModel.from_pretrained(
            directory, config=config, use_safetensors=True, dtype="float32", **_NO_REMOTE_CODE
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise InputError("it has no tokenizer")
    if (parameter_count := transformer.num_parameters()) > MAX_PARAMETER_COUNT:
        raise InputError(
            f"it has {parameter_count:,} parameters, and the limit is {MAX_PARAMETER_COUNT:,}"
        )
    return PretrainedEncoder(name, transformer, tokenizer.backend_tokenizer)


def _read_config(directory: Path) -> Any:
    """Return the configuration in `directory`. Raise InputError if it cannot be fine-tuned."""
    with _suppress_transformers_output():
        config = parse_config((directory / _CONFIG_FILE).read_text(encoding="utf-8"))
    validate_architecture(config)
    return config


@contextmanager
def _suppress_transformers_output() -> Iterator[None]:
    """Hide its progress bars and its warnings about unused and new weights, which are expected."""
    logging: Any = transformers.logging
    verbosity, has_progress_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_progress_bars:
            logging.enable_progress_bar()
