"""Measure the built-in model's dates, places, numbers and qualifiers on MUC-4's raw templates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain
from typing import NamedTuple

import hybrid_ie
from benchmarks.corpora import Corpora
from benchmarks.tables import format_proportion, format_table
from hybrid_ie import Event
from hybrid_ie.io import muc
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.records import Value

TUNE_TEMPLATE_FILES = ("muc4-raw/tst1/key-tst1.v7", "muc4-raw/tst2/key-tst2.v4")

DATE_SLOT = 2
LOCATION_SLOT = 3
STAGE_OF_EXECUTION_SLOT = 5
ORGANIZATION_CONFIDENCE_SLOT = 11
VICTIM_NUMBER_SLOT = 21
VICTIM_EFFECT_SLOT = 23

DAY_REGEX = re.compile(r"\d\d? [A-Z]{3} \d\d")
LOCATION_TYPE_REGEX = re.compile(r"\([A-Z ]+\)")
"""The type that follows a place name in a template, such as "(CITY)"."""
MIDWEEK_ISO_DAY = 4

# The majority classes. They also apply to an event or a filler that has no qualifier.
DEFAULT_STAGE = "accomplished"
DEFAULT_ATTRIBUTION = "fact"
ATTRIBUTION_BY_CONFIDENCE_WORD = {
    "FACT": "fact",
    "CLAIMED": "claimed",
    "SUSPECTED": "suspected",
    "POSSIBLE": "suspected",
}


class ValueOutcome(NamedTuple):
    """The comparison of one event's value in one role with its template."""

    is_predicted: bool
    is_annotated: bool
    is_correct: bool


class QualifierOutcome(NamedTuple):
    """Whether the predicted qualifier is correct, and whether the majority class would be."""

    is_correct: bool
    is_majority_correct: bool


class DateRange(NamedTuple):
    """Inclusive bounds in ISO 8601. `start` is None for a fill such as "- 03 APR 90"."""

    start: str | None
    end: str

    def contains_date(self, iso_date: str) -> bool:
        """Return whether a day, week, month or year falls in the range.

        A week stands for its middle day. A range with no start contains only its end, since any
        earlier date would be trivially correct.
        """
        if "W" in iso_date:
            iso_date = date.fromisoformat(f"{iso_date}-{MIDWEEK_ISO_DAY}").isoformat()
        length = len(iso_date)
        return (self.start or self.end)[:length] <= iso_date <= self.end[:length]


def measure_values_and_qualifiers(corpora: Corpora) -> str:
    """Return two tables, of values and of qualifiers, over the events that match a template."""
    value_outcomes: dict[str, list[ValueOutcome]] = defaultdict(list)
    qualifier_outcomes: dict[str, list[QualifierOutcome]] = defaultdict(list)
    for event, template in _align_events(corpora):
        value_outcomes["date"].append(_compare_date(event, template))
        value_outcomes["place"].append(_compare_place(event, template))
        value_outcomes["number killed"].append(_compare_count(event, template, "Killed", "death"))
        value_outcomes["number injured"].append(
            _compare_count(event, template, "Injured", "injury")
        )
        qualifier_outcomes["stage of execution"].append(_compare_stage(event, template))
        qualifier_outcomes["attribution"] += _compare_attributions(event, template)
    value_outcomes["all four"] = list(chain.from_iterable(value_outcomes.values()))
    value_table = format_table(
        ["value", "correct, of those predicted", "predicted, of those annotated"],
        ([label, *_format_value_outcomes(outcomes)] for label, outcomes in value_outcomes.items()),
    )
    qualifier_table = format_table(
        ["qualifier", "accuracy", "majority-class baseline"],
        (
            [label, *_format_qualifier_outcomes(outcomes)]
            for label, outcomes in qualifier_outcomes.items()
        ),
    )
    return f"{value_table}\n\n{qualifier_table}"


def _format_value_outcomes(outcomes: Sequence[ValueOutcome]) -> tuple[str, str]:
    is_correct = [outcome.is_correct for outcome in outcomes if outcome.is_predicted]
    is_predicted = [outcome.is_predicted for outcome in outcomes if outcome.is_annotated]
    return (
        format_proportion(sum(is_correct), len(is_correct)),
        format_proportion(sum(is_predicted), len(is_predicted)),
    )


def _format_qualifier_outcomes(outcomes: Sequence[QualifierOutcome]) -> tuple[str, str]:
    return (
        format_proportion(sum(outcome.is_correct for outcome in outcomes), len(outcomes)),
        format_proportion(sum(outcome.is_majority_correct for outcome in outcomes), len(outcomes)),
    )


def _align_events(corpora: Corpora) -> Iterator[tuple[Event, muc.Template]]:
    """Pair extracted events greedily, one to one, with templates that share a type and a filler."""
    templates_by_id: dict[str, list[muc.Template]] = {}
    for file_name in TUNE_TEMPLATE_FILES:
        text = (corpora.directory / file_name).read_text(encoding="latin-1")
        templates_by_id |= muc.parse_templates(text)
    for result in hybrid_ie.load().extract(corpora.read_documents("muc4-full", "tune")):
        unaligned_templates = list(templates_by_id[result.id])
        for event in result.events:
            template = max(
                unaligned_templates, key=partial(_count_shared_fillers, event), default=None
            )
            if template and _count_shared_fillers(event, template):
                unaligned_templates.remove(template)
                yield event, template


def _count_shared_fillers(event: Event, template: muc.Template) -> int:
    """Return the number of fillers of `event` that `template` has, or 0 if their types differ."""
    gold_event = muc.build_event(template)
    if event.type not in gold_event.type:
        return 0
    gold_mentions = {
        (role, normalize_mention(mention.text))
        for role, entity in gold_event.fillers()
        for mention in entity
    }
    return sum(
        (role, normalize_mention(entity[0].text)) in gold_mentions
        for role, entity in event.fillers()
    )


def _list_values(event: Event, role: str) -> list[Value]:
    return [entity[0].value for entity in event.roles.get(role, ()) if entity[0].value is not None]


def _compare_date(event: Event, template: muc.Template) -> ValueOutcome:
    dates = list(map(str, _list_values(event, "Date")))
    gold_ranges = list(_parse_date_ranges(template))
    return ValueOutcome(
        is_predicted=bool(dates),
        # A range with no start says only that the event preceded the report.
        is_annotated=any(gold_range.start for gold_range in gold_ranges),
        is_correct=any(
            gold_range.contains_date(iso_date) for iso_date in dates for gold_range in gold_ranges
        ),
    )


def _parse_date_ranges(template: muc.Template) -> Iterator[DateRange]:
    """Yield a range for each alternative date, such as "01 APR 90 - 03 APR 90"."""
    for fill in template.get(DATE_SLOT, []):
        for alternative in fill.split("/"):
            days = [
                date.strptime(day, "%d %b %y").isoformat() for day in DAY_REGEX.findall(alternative)
            ]
            if days:
                has_start = not alternative.strip(" (").startswith("-")
                yield DateRange(days[0] if has_start else None, days[-1])


def _compare_place(event: Event, template: muc.Template) -> ValueOutcome:
    places = list(map(str, _list_values(event, "Place")))
    gold_location = LOCATION_TYPE_REGEX.sub("", " ".join(template.get(LOCATION_SLOT, [])))
    return ValueOutcome(
        is_predicted=bool(places),
        # Every template names a country, even if the text does not. A finer place follows a colon.
        is_annotated=":" in gold_location,
        is_correct=any(
            normalize_mention(place) in normalize_mention(gold_location) for place in places
        ),
    )


def _compare_count(
    event: Event, template: muc.Template, role: str, subevent_type: str
) -> ValueOutcome:
    """Compare the sum of the numbers in `role` with the number of victims of `subevent_type`."""
    counts = list(map(float, _list_values(event, role)))
    gold_totals = _compute_victim_totals(template, subevent_type)
    return ValueOutcome(bool(counts), bool(gold_totals), sum(counts) in gold_totals)


def _compute_victim_totals(template: muc.Template, subevent_type: str) -> set[int]:
    """Return every nonzero total that `template` allows: a victim may have alternative numbers."""
    totals = {0}
    for effect_fill in template.get(VICTIM_EFFECT_SLOT, []):
        if muc.get_subevent_type(effect_fill) != subevent_type:
            continue
        victim_description = effect_fill.partition(":")[2].strip()
        alternative_counts = [
            int(digits)
            for number_fill in template.get(VICTIM_NUMBER_SLOT, [])
            if number_fill.endswith(victim_description)
            for digits in re.findall(r"\d+", number_fill.partition(":")[0])
        ]
        if alternative_counts:
            totals = {total + count for total in totals for count in alternative_counts}
    return totals - {0}


def _compare_stage(event: Event, template: muc.Template) -> QualifierOutcome:
    gold_stages = template[STAGE_OF_EXECUTION_SLOT][0].lower()
    stage = event.qualifiers[0] if event.qualifiers else DEFAULT_STAGE
    return QualifierOutcome(stage in gold_stages, DEFAULT_STAGE in gold_stages)


def _compare_attributions(event: Event, template: muc.Template) -> Iterator[QualifierOutcome]:
    """Yield an outcome for each predicted organization to which `template` gives a confidence."""
    for mention, *_ in event.roles.get("PerpOrg", ()):
        gold_attributions = {
            attribution
            for fill in template.get(ORGANIZATION_CONFIDENCE_SLOT, [])
            if normalize_mention(mention.text) in normalize_mention(fill)
            for word, attribution in ATTRIBUTION_BY_CONFIDENCE_WORD.items()
            if word in fill.partition(":")[0]
        }
        if gold_attributions:
            yield QualifierOutcome(
                min(mention.qualifiers, default=DEFAULT_ATTRIBUTION) in gold_attributions,
                DEFAULT_ATTRIBUTION in gold_attributions,
            )
