"""Extractors and helpers for the tests of event assembly.

Test modules both import this and load it as a plugin, so pytest needs PYTEST_DONT_REWRITE here.
"""

import msgspec
import pytest

import hybrid_ie
from hybrid_ie import PatternSet, Scenario

RULE_LINES = (
    "<subject> bombed | PerpInd | bombing | new | typical, similar",
    "<subject> bombed | PerpOrg | bombing | new | typical, names",
    "bombed <object> | Target | bombing",
    "to bomb <object> | Target | bombing",
    "bombing of <noun> | Target | bombing",
    "<subject> exploded | Weapon | bombing",
    "exploded near <noun> | Target | bombing",
    "<subject> kidnapped | PerpInd | kidnapping",
    "kidnapped <object> | Victim | kidnapping",
    "<subject> was kidnapped | Victim | kidnapping",
    "<subject> claimed responsibility | PerpOrg | bombing | new | any | in context",
    "blamed <object> | PerpOrg | bombing | new | any | in context",
    "<subject> died | Victim | death",
    "<subject> was killed | Victim | death",
    "killed <object> | Victim | death",
    "<subject> was wounded | Victim | injury",
)


def build_rule_extractor(lines=RULE_LINES, conditioning="two-stage", **scenario_settings):
    """Return an extractor of `lines` for "terrorism-detailed", with some settings replaced."""
    scenario = msgspec.structs.replace(Scenario.load("terrorism-detailed"), **scenario_settings)
    patterns = PatternSet.parse("\n".join(lines), scenario=scenario)
    return hybrid_ie.load(patterns=patterns, conditioning=conditioning)


def get_values(event, role):
    """Return the normalized value of each filler of `role`."""
    return [entity[0].value for entity in event.roles.get(role, ())]


@pytest.fixture(scope="session")
def rule_extractor():
    return build_rule_extractor()


@pytest.fixture(params=["rule_extractor", "builtin_extractor"])
def extractor(request):
    """The hand-written rules and the built-in model in turn, which have the same scenario."""
    return request.getfixturevalue(request.param)
