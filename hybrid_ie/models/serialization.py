"""Converting the learned attributes of estimators to JSON values and back.

An object is stored as a table of the names that it declares with `store_as`. No class or module
name is stored: the declared types alone determine what is constructed.
"""

from collections.abc import Mapping
from typing import Any, TypeAliasType, get_origin

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.features.feature_set import FeatureSet, get_feature_set
from hybrid_ie.models.archive import ArchiveReader, ArchiveWriter
from hybrid_ie.models.fitted import Fitted
from hybrid_ie.nlp.parser import SUPPORTED_PARSER_VERSIONS
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.patterns.pattern_set import PatternSet


class _PreprocessorSchema(msgspec.Struct, forbid_unknown_fields=True):
    parser: str
    ignore_case: bool


def encode_value(value: object, archive: ArchiveWriter) -> Any:
    """Return `value` as plain JSON data. Arrays are added to `archive` and replaced by names."""
    match value:
        case Fitted():
            return {
                stored_name: encode_value(getattr(value, field.attribute), archive)
                for stored_name, field in value.get_stored_fields().items()
            }
        case FeatureSet():
            return value.id
        case PatternSet():
            return value.to_text()
        case Preprocessor():
            return msgspec.to_builtins(_PreprocessorSchema(value.parser_version, value.ignore_case))
    return msgspec.to_builtins(value, enc_hook=archive.add_member)


def decode_value(data: Any, value_type: Any, archive: ArchiveReader) -> Any:
    """Return the value of `value_type` that `encode_value` turned into `data`."""
    if isinstance(value_type, TypeAliasType):
        value_type = value_type.__value__
    if get_origin(value_type) is FeatureSet:
        return get_feature_set(msgspec.convert(data, str))
    if value_type is PatternSet:
        return PatternSet.parse(msgspec.convert(data, str))
    if value_type is Preprocessor:
        return _decode_preprocessor(msgspec.convert(data, _PreprocessorSchema))
    if isinstance(value_type, type) and issubclass(value_type, Fitted):
        return restore_fields(value_type(), msgspec.convert(data, dict[str, Any]), archive)
    return msgspec.convert(data, value_type, dec_hook=archive.read_member)


def restore_fields[Target: Fitted](
    target: Target, data: Mapping[str, object], archive: ArchiveReader
) -> Target:
    """Set the learned attributes of `target` from `data`, and return it.

    Raises:
        InputError: If `data` has a field that `target` does not declare.
        ValueError: If it lacks one.
    """
    fields = target.get_stored_fields()
    if unknown_names := sorted(data.keys() - fields.keys()):
        raise InputError(
            f"the model has the unknown field {unknown_names[0]!r}. A newer hybrid-ie made it: "
            "upgrade to use it."
        )
    for stored_name, field in fields.items():
        if stored_name not in data:
            raise ValueError(f"the field {stored_name!r} is missing")
        setattr(target, field.attribute, decode_value(data[stored_name], field.type, archive))
    return target


def _decode_preprocessor(stored: _PreprocessorSchema) -> Preprocessor:
    if stored.parser not in SUPPORTED_PARSER_VERSIONS:
        raise InputError(
            f"the model needs the parser {stored.parser!r}, which this version of hybrid-ie "
            "does not have. A newer version made it: upgrade to use it."
        )
    return Preprocessor(ignore_case=stored.ignore_case, parser_version=stored.parser)
