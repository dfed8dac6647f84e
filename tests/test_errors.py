"""Messages for invalid choices and missing optional dependencies."""

from enum import StrEnum

import pytest

from hybrid_ie.errors import InputError, import_optional_dependency, parse_choice


class Color(StrEnum):
    RED = "red"
    GREEN = "green"


@pytest.mark.parametrize("value", ["green", Color.GREEN])
def test_parse_choice_accepts_a_member_or_its_value(value):
    assert parse_choice(Color, value, "color") is Color.GREEN


@pytest.mark.parametrize(
    ("value", "expected_message"),
    [
        ("Gren", "Invalid value 'Gren' for color. Did you mean 'green'?"),
        ("x", "Invalid value 'x' for color. Choose from: red, green."),
        (None, "Invalid value None for color. Choose from: red, green."),
    ],
)
def test_parse_choice_names_the_parameter_and_suggests_a_choice(value, expected_message):
    with pytest.raises(InputError) as error_info:
        parse_choice(Color, value, "color")
    assert str(error_info.value) == expected_message


def test_missing_optional_dependency_names_its_extra():
    with pytest.raises(InputError, match=r"A plot needs no_such_module.*'\.\[plots\]'"):
        import_optional_dependency("no_such_module", extra="plots", purpose="A plot")
