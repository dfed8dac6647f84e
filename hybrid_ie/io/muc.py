"""The parsers of MUC-3 and MUC-4 (Message Understanding Conference) messages and templates.

A message is a document. A template annotates one event: it has numbered slots, and each slot has
fills, one per line. The corpus distributes templates in files whose names start with "key".
"""

import re
from collections.abc import Iterator, Mapping

from hybrid_ie.records import Entity, Event, Mention

type Template = Mapping[int, list[str]]
"""The fills of each slot, by slot number."""

TEMPLATE_FILE_PREFIX = "key"

_MESSAGE_ID = r"[A-Z]+\d*-MUC\d-\d+"
_MESSAGE_HEADER = re.compile(
    rf"^[^\S\r\n]*({_MESSAGE_ID})(?: *\([^)\r\n]*\))?[^\S\r\n]*\r?$", re.MULTILINE
)
_SLOT_LINE = re.compile(
    r"(?P<slot>\d+)\.\s+[A-Z]+(?: TGT)?: [A-Z]+(?: [A-Z]+)*?(?:\s{2,}|\t|$)(?P<fill>.*)"
)
_TEMPLATE_START = re.compile(r"^0\.\s+MESSAGE: ID", re.MULTILINE)
_QUOTED_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_EMPTY_FILLS = ("", "-", "*")
_COMMENT_PREFIX = ";"
_OPTIONAL_FILL_PREFIX = "? "

_MESSAGE_ID_SLOT = 0
_INCIDENT_TYPE_SLOT = 4
_TARGET_EFFECT_SLOT = 16
_VICTIM_NAME_SLOT = 18
_VICTIM_DESCRIPTION_SLOT = 19
_VICTIM_EFFECT_SLOT = 23
_SLOT_BY_ROLE = {"PerpInd": 9, "PerpOrg": 10, "Target": 12, "Weapon": 6}
_ROLE_AND_SLOT_BY_SUBEVENT = {
    "death": ("Victim", _VICTIM_EFFECT_SLOT),
    "injury": ("Victim", _VICTIM_EFFECT_SLOT),
    "damage": ("Target", _TARGET_EFFECT_SLOT),
}
_SUBEVENT_BY_EFFECT = {
    "DEATH": "death",
    "INJURY": "injury",
    "DESTROYED": "damage",
    "SOME DAMAGE": "damage",
}


def has_messages(text: str) -> bool:
    """Return whether `text` starts with a message header, such as "TST1-MUC3-0001"."""
    return bool(_MESSAGE_HEADER.match(text.lstrip()))


def has_templates(text: str) -> bool:
    """Return whether `text` contains the first slot of a template."""
    # The substring test is a fast rejection of ordinary text.
    return "MESSAGE: ID" in text and bool(_TEMPLATE_START.search(text))


def split_messages(text: str) -> Iterator[tuple[str, str]]:
    """Return an iterator of the (id, body) pair of each message in `text`."""
    _, *ids_and_bodies = _MESSAGE_HEADER.split(text)
    return zip(ids_and_bodies[::2], map(str.strip, ids_and_bodies[1::2]), strict=True)


def parse_templates(text: str) -> dict[str, list[Template]]:
    """Parse the templates in `text`, and return them by message id.

    An irrelevant message has a template with no incident type, and maps to an empty list.
    """
    templates_by_message: dict[str, list[Template]] = {}
    for template in _split_templates(text):
        if id_fills := template.get(_MESSAGE_ID_SLOT):
            message_templates = templates_by_message.setdefault(id_fills[0].split()[0], [])
            if template.get(_INCIDENT_TYPE_SLOT):
                message_templates.append(template)
    return templates_by_message


def build_event(template: Template) -> Event:
    """Return a template's five string roles, with deaths, injuries and damage as sub-events."""
    roles = {role: tuple(_parse_entities(template, slot)) for role, slot in _SLOT_BY_ROLE.items()}
    roles["Victim"] = _parse_victims(template)
    subevents = []
    for subevent_type, (role, slot) in _ROLE_AND_SLOT_BY_SUBEVENT.items():
        affected_mentions = {
            mention
            for fill in template.get(slot, [])
            if get_subevent_type(fill) == subevent_type
            for mention in _parse_entity(fill)
        }
        affected_entities = tuple(
            entity for entity in roles[role] if affected_mentions.intersection(entity)
        )
        if affected_entities:
            subevents.append(Event(subevent_type, {role: affected_entities}))
    event_type = template[_INCIDENT_TYPE_SLOT][0].lower()
    return Event(event_type, dict(sorted(roles.items())), subevents=tuple(subevents))


def get_subevent_type(fill: str) -> str | None:
    """Return the sub-event type of an effect fill such as `DEATH: "MAYOR"`, or None.

    Of alternative effects, as in `DEATH / INJURY: "MAYOR"`, the first is used.
    """
    first_effect = re.split(r":| / ", fill)[0].strip("( ")
    return _SUBEVENT_BY_EFFECT.get(first_effect)


def _split_templates(text: str) -> list[Template]:
    """Return every template in order. A line with no slot number continues the previous slot."""
    parsed_templates: list[dict[int, list[str]]] = []
    slot_fills: list[str] = []
    for line in text.splitlines():
        fill = line.strip()
        if slot_match := _SLOT_LINE.fullmatch(line.rstrip()):
            slot = int(slot_match["slot"])
            if slot == _MESSAGE_ID_SLOT or not parsed_templates:
                parsed_templates.append({})
            slot_fills = parsed_templates[-1].setdefault(slot, [])
            fill = slot_match["fill"].strip()
        if fill not in _EMPTY_FILLS and not fill.startswith(_COMMENT_PREFIX):
            slot_fills.append(fill.removeprefix(_OPTIONAL_FILL_PREFIX))
    return list(parsed_templates)


def _parse_entity(fill: str) -> Entity:
    """Return a mention for each distinct quoted string in `fill`, with escapes removed."""
    strings = (re.sub(r"\\(.)", r"\1", quoted).strip() for quoted in _QUOTED_STRING.findall(fill))
    return tuple(Mention(string) for string in dict.fromkeys(strings) if string not in ("", "-"))


def _parse_entities(template: Template, slot: int) -> list[Entity]:
    return [entity for fill in template.get(slot, []) if (entity := _parse_entity(fill))]


def _parse_victims(template: Template) -> tuple[Entity, ...]:
    """Return the named and described victims.

    A description that cross-references a name, as in `"MAYOR": "ANA RUIZ"`, joins that entity.
    """
    victims = _parse_entities(template, _VICTIM_NAME_SLOT)
    for description in _parse_entities(template, _VICTIM_DESCRIPTION_SLOT):
        cross_references = description[1:]
        for index, victim in enumerate(victims):
            if victim[0] in cross_references:
                victims[index] = tuple(dict.fromkeys(victim + description))
                break
        else:
            victims.append(description)
    return tuple(victims)
