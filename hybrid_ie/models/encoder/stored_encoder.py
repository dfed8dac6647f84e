"""A serialized fine-tuned encoder. Only inference requires torch."""

from functools import cached_property

import msgspec
lazy from tokenizers import Tokenizer

from hybrid_ie.errors import InputError, import_optional_dependency
from hybrid_ie.models.archive import Safetensors
from hybrid_ie.models.encoder.inference import LoadedEncoder
from hybrid_ie.models.encoder.windows import WindowBuilder
lazy from hybrid_ie.models.encoder.token_classifier import TokenClassifier


class StoredEncoder(msgspec.Struct, dict=True, forbid_unknown_fields=True):
    """Everything needed to run an encoder offline. The field names are part of the file format.

    Attributes:
        name: The name of the pretrained encoder that it was fine-tuned from.
        config: The transformer's configuration, as JSON.
        tokenizer: The tokenizer, as JSON.
        weights: The weights of the transformer ("body.*") and of its output layer ("head.*").
    """

    name: str
    config: str
    tokenizer: str
    weights: Safetensors

    def get_runtime(self, device_name: str | None) -> LoadedEncoder:
        """Return the runnable encoder on `device_name`, or with None on the default device.

        It is loaded on first use, and is neither stored nor pickled.

        Raises:
            InputError: If torch is missing, the data is invalid, or the named device fails.
        """
        if device_name not in self._runtimes_by_device:
            self._runtimes_by_device[device_name] = self._load_runtime(device_name)
        return self._runtimes_by_device[device_name]

    @cached_property
    def _runtimes_by_device(self) -> dict[str | None, LoadedEncoder]:
        return {}

    def _load_runtime(self, device_name: str | None) -> LoadedEncoder:
        check_encoder_dependencies()
        try:
            classifier = TokenClassifier.from_safetensors(self.config, self.weights.data)
            tokenizer = Tokenizer.from_str(self.tokenizer)
            window_builder = WindowBuilder(tokenizer, classifier.position_limit)
        except Exception as error:  # tokenizers raises no narrower class
            cause = str(error).partition("\n")[0]
            raise InputError(f"The model's encoder cannot be loaded: {cause}") from None
        classifier.set_device(device_name)
        return LoadedEncoder(classifier, window_builder)


def check_encoder_dependencies() -> None:
    """Raise InputError, with the installation command, if the `encoder` extra is missing."""
    for module_name in "torch", "transformers":
        import_optional_dependency(module_name, extra="encoder", purpose="The encoder system")
