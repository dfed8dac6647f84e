"""Reading, writing, merging and validating scenarios."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError, PatternSet, Scenario
from hybrid_ie.nlp.english.causes import DEFAULT_COMPETING_CAUSES, DEFAULT_GENERIC_TERMS
from hybrid_ie.patterns.notation import SLOTS, Pattern
from hybrid_ie.patterns.rule import STATUSES, Rule
from hybrid_ie.schema.scenario import VALUE_KINDS, EventType, Group, Qualifier, Role, validate_name

CANONICAL_TOML = r"""name = "recalls"

[roles.Company]
words = ["maker", "café"]
names = ["organization"]

[roles."Recall date"]
kind = "date"

[roles.Product]

[events.recall]
examples = [
  "[The maker](Company) recalled [its \"toys\"](Product).",
  "[Toys](Product) were withdrawn.",
]
triggers = ["\\ \b\t\n\f\r \u0000\u001b\u007f"]

[events."recall.fine"]
requires = ["recall"]

[qualifiers.refused]
examples = [
  "The maker refused to recall it.",
]

[groups.all]
events = ["recall"]
same = ["Company"]
"""

word_lists = st.lists(st.text(), max_size=3).map(tuple)
names = st.text(st.characters(codec="utf-8", exclude_characters="|#\r\n"), min_size=1).filter(
    lambda name: name == name.strip()
)
sentences = st.text(st.characters(codec="utf-8", exclude_characters="[]")).filter(str.strip)
example_lists = st.lists(sentences, max_size=2).map(tuple)
roles = st.builds(Role, words=word_lists, kind=st.sampled_from(["", *VALUE_KINDS]))
event_types = st.builds(EventType, examples=example_lists, triggers=word_lists)
scenarios = st.builds(
    Scenario,
    name=st.just("event") | names,
    roles=st.dictionaries(names, roles, max_size=3),
    events=st.dictionaries(names, event_types, min_size=1, max_size=3),
    qualifiers=st.dictionaries(names, st.builds(Qualifier, examples=example_lists), max_size=2),
    groups=st.dictionaries(names, st.just(Group()), max_size=2),
    competing_causes=st.just(DEFAULT_COMPETING_CAUSES) | word_lists,
    generic_terms=word_lists,
)


@given(scenarios)
def test_scenario_round_trips_through_toml(scenario):
    parsed_scenario = Scenario.parse(scenario.to_toml())
    assert parsed_scenario == scenario
    assert parsed_scenario.to_toml() == scenario.to_toml()


def test_toml_layout_and_escaping_are_stable():
    """Pattern files store a fingerprint of this text."""
    assert Scenario.parse(CANONICAL_TOML).to_toml() == CANONICAL_TOML


def test_word_list_settings_are_omitted_at_their_default():
    text = f"competing_causes = {list(DEFAULT_COMPETING_CAUSES)}\ngeneric_terms = {list(DEFAULT_GENERIC_TERMS)}\n[events.a]"
    assert Scenario.parse(text).to_toml() == "[events.a]\n"


def test_word_list_settings_are_written_at_the_top_level():
    scenario = Scenario(events={"a": EventType()}, competing_causes=(), generic_terms=("move",))
    assert tomllib.loads(scenario.to_toml()) == {
        "competing_causes": [],
        "generic_terms": ["move"],
        "events": {"a": {}},
    }


@pytest.mark.parametrize(
    ("override_causes", "expected_causes"),
    [(DEFAULT_COMPETING_CAUSES, ("strike",)), (("merger",), ("merger",)), ((), ())],
)
def test_merge_replaces_competing_causes_unless_default(override_causes, expected_causes):
    base = Scenario(competing_causes=("strike",))
    merged = base.merge(Scenario(competing_causes=override_causes))
    assert merged.competing_causes == expected_causes


def test_merge_replaces_generic_terms_unless_default():
    base = Scenario(generic_terms=("move", "step"))
    assert base.merge(Scenario(generic_terms=("plan",))).generic_terms == ("plan",)
    assert base.merge(Scenario()).generic_terms == ("move", "step")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('name = "a"\ngeneric_terms = "move"\n[events.a]', "x:2: invalid value for generic_terms"),
        ("competing_cause = []\n[events.a]", "x:1: .*Did you mean 'competing_causes'"),
        ("[events.a]\n[roles]\n# Company\nCompany = 3", "x:4: Company must be a table"),
        ("roles = 3\n[events.a]", "x:1: invalid value for roles"),
        ('[events.a]\nexamples = ["[It] (Role) closed."]', "x:2: malformed example"),
        ('[events.a]\r\ntriggers = [\r\n"a"', "x:3: not valid TOML"),
    ],
)
def test_error_names_the_line_of_the_invalid_setting(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        Scenario.parse(text, "x")


@pytest.mark.parametrize(
    ("name", "expected_reason"),
    [
        ("Item#", "contains '#'"),
        ("Goods|Cash", r"contains '\|'"),
        *((slot.upper(), "contains '<") for slot in SLOTS),
        ("", "is empty"),
        *((name, "white space") for name in ("a\tb", "a\nb", "a\xa0b", "a  b", " a", "a ")),
        *((status.title(), "pattern status") for status in STATUSES),
    ],
)
def test_validate_name_refuses_names_that_a_pattern_file_cannot_store(name, expected_reason):
    with pytest.raises(InputError, match=f"cannot store the name .*{expected_reason}"):
        validate_name(name)


@pytest.mark.parametrize("name", ["Recall date", "merger/acquisition", "Año", "renewed", "a<b>"])
def test_validate_name_accepts_ordinary_names(name):
    validate_name(name)


@given(st.lists(st.sampled_from([*"aÉ #|\t\n\u2028\"'\\,=[].", "<noun>", "New"]), max_size=4))
def test_valid_name_round_trips_through_a_pattern_file(name_parts):
    name = "".join(name_parts)
    try:
        validate_name(name)
    except InputError:
        return
    scenario = Scenario(name, {name: Role()}, {name: EventType()})
    patterns = PatternSet((Rule(Pattern.parse("recalled <object>"), name, name),), scenario)
    assert PatternSet.parse(patterns.to_text()) == patterns


@pytest.mark.parametrize("name", ["Item#", "a  b", "new"])
def test_scenario_loads_with_names_that_only_a_model_can_store(name):
    assert list(Scenario.parse(f'[roles."{name}"]\n[events.a]').roles) == [name]
