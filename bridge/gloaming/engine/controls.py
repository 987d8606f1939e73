"""Form controls: how a form presents each argument of a verb. Defaults are derived from the argument's declaration."""

import re
from typing import Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

#: What a control picks from: one actor, several, or the conditions that the actors in `who` have.
type Picker = Literal["", "actor", "actors", "held_conditions"]

#: Matches an option, a quoted command, a selector prefix, a placeholder pair or a settings file name.
_COMMAND_LINE_SYNTAX = re.compile(r"(?<![\w-])--[a-z]|`|\b[a-z]+:[A-Z]+|[A-Z]+[:=][A-Z]+|gloam\.toml|^Repeat it")
_SENTENCE_BOUNDARY = re.compile(r"(?<=\.) ")
_ACRONYMS = re.compile(r"\b(gm|npc|pc|xp|hp)\b")


class Control(Struct, frozen=True, omit_defaults=True):
    """The presentation of one argument in a form."""

    label: str = ""
    #: Help text without command-line syntax.
    hint: str = ""
    picker: Picker = ""
    #: The label of each suggested value.
    options: dict[str, str] = {}
    #: Whether the suggested values are the only valid ones. Otherwise the form also accepts a typed value.
    closed: bool = False
    #: Whether it is under "More options", unless it is required or has a value.
    folded: bool = False
    #: Whether forms omit it, since only buttons supply it.
    hidden: bool = False
    #: The flag that the form sets if the user types a value that is not among the suggested ones.
    other_flag: str = ""


def form_field(label: str = "", **attributes: Any) -> Meta:
    """Return metadata that overrides a field's form control: `Annotated[Count, form_field("Difficulty")]`.

    Args:
        label: The control's label. By default it is derived from the field's name.
        **attributes: Any other attributes of `Control`.

    Raises:
        TypeError: If a key of `attributes` is not an attribute of `Control`.
    """
    Control(label, **attributes)
    return Meta(extra={"control_overrides": attributes | ({"label": label} if label else {})})


#: The control attributes of the argument names that games conventionally share.
_DEFAULTS_BY_NAME: dict[str, dict[str, Any]] = {
    "who": {"label": "Who", "picker": "actors"},
    "against": {"label": "Target"},
    "vs": {"label": "Difficulty", "hint": "", "folded": False},
    "mod": {"label": "Modifier", "folded": False},
    "amount": {"hint": ""},
}

_DURATION = {
    "hint": "Such as 30s, 1h30m or 3d.",
    "options": {"1m": "1 minute", "5m": "5 minutes", "30m": "30 minutes", "1h": "1 hour", "8h": "8 hours"},
}
_CLOSED = {"hint": "", "closed": True}
_HIDDEN = {"hidden": True}

#: The control attributes of the common verbs, by tag and argument name. They also apply to a game's replacement.
_DEFAULTS_BY_TAG: dict[str, dict[str, dict[str, Any]]] = {
    "new": {
        "like": {"label": "Copy of", "folded": True},
        "group": {"label": "Groups", "folded": True},
        "count": {"label": "How many", "hint": "", "folded": True},
    },
    "apply": {"condition": {"hint": "", "other_flag": "custom"}, "for": _DURATION | {"label": "Ends after"}},
    "clear": {
        "conditions": {"hint": "Pick none to clear them all.", "picker": "held_conditions", "closed": True},
        "all": {"label": "Every stack", "hint": ""},
    },
    "advance": {
        "duration": _DURATION | {"label": "How long"},
        "to": {
            "label": "Until",
            "hint": "Or a time, such as 18:30.",
            "options": {"sunrise": "Sunrise", "sunset": "Sunset"},
        },
    },
    "set": {
        "field": {"hint": ""},
        "absolute": {"label": "A sign is part of the value", "hint": "Otherwise +2 or -2 is a change."},
    },
    "refresh": {"meters": {"hint": "Pick none to reset them all.", "closed": True}},
    "end": {"boundary": _CLOSED | {"label": "What ends"}},
    "house": {"key": {"label": "House rule", "hint": ""}},
    "who": {"selector": _DEFAULTS_BY_NAME["who"]},
    "log": {"follow": _HIDDEN, "as_test": _HIDDEN},
    **{tag: {"offer": _HIDDEN} for tag in ("accept", "decline")},
    **{tag: {"pool": _CLOSED} for tag in ("spend", "gain", "hit", "heal")},
}


def derive_control(tag: str, name: str, declared: Control, overrides: dict[str, Any]) -> Control:
    """Return the control of the argument `name` of the verb `tag`.

    Args:
        tag: The verb's tag.
        name: The argument's encoded name.
        declared: The control that its type, position and help text imply.
        overrides: The attributes from its `form_field`.
    """
    attributes = _DEFAULTS_BY_NAME.get(name, {}) | _DEFAULTS_BY_TAG.get(tag, {}).get(name, {}) | overrides
    if attributes.get("picker", declared.picker) in ("actor", "actors"):
        # The help of a selector describes its syntax.
        attributes.setdefault("hint", "")
    return replace(declared, **attributes)


def format_label(name: str) -> str:
    """Return the identifier `name` as a label: `gm_invoke` becomes "GM invoke"."""
    text = _ACRONYMS.sub(lambda match: match[0].upper(), name.replace("_", " "))
    return text[:1].upper() + text[1:]


def remove_command_line_text(help_text: str) -> str:
    """Return `help_text` without the sentences that contain command-line syntax."""
    sentences = _SENTENCE_BOUNDARY.split(help_text)
    return " ".join(sentence for sentence in sentences if not _COMMAND_LINE_SYNTAX.search(sentence))
