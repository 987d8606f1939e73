"""The widgets that every view consists of. The terminal and the browser render them, and contain no game rule."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.dice import Die

#: Suggested values for a form field, or their labels by value.
type Choices = tuple[str, ...] | dict[str, str]


class BaseWidget(Struct, frozen=True, omit_defaults=True, tag_field="widget", gc=False):
    """A widget."""


class Text(BaseWidget, frozen=True, tag="text"):
    """A line of plain text, with an optional label."""

    text: str
    label: str = ""
    #: What pressing it does, such as rolling the ability that it rates.
    action: Action | None = None
    #: Whether only the GM receives it. The views mark such a widget, and do not print it.
    secret: bool = False


class Gauge(BaseWidget, frozen=True, tag="meter"):
    """A meter. `field` is its name for `get` and `set`."""

    field: str
    label: str
    value: int
    max: int


class Boxes(BaseWidget, frozen=True, tag="boxes"):
    """A row of boxes, `value` of them filled."""

    field: str
    label: str
    value: int
    max: int


class Badge(BaseWidget, frozen=True, tag="condition"):
    """A condition that an actor has."""

    name: str
    label: str
    stacks: int
    text: str = ""
    #: Whether only the GM receives it.
    secret: bool = False


class Countdown(BaseWidget, frozen=True, tag="countdown"):
    """A timer. `due` is an absolute game time, so the view stays valid as the clock advances."""

    label: str
    due: int
    #: Whether only the GM receives it.
    secret: bool = False


class Action(BaseWidget, frozen=True, tag="action"):
    """A button. It sends `verb` with `preset`, and with the user's values for the arguments in `ask`."""

    label: str
    verb: str
    preset: dict[str, Any] = {}
    ask: tuple[str, ...] = ()
    #: Suggested values for the fields in `ask`.
    choices: dict[str, Choices] = {}
    #: The actor whose owners may press it, if the verb is open to owners.
    actor: str = ""
    #: Why it cannot be pressed now.
    disabled: str = ""
    #: A primary action is emphasized, and is what pressing its card does. A rare one is listed in a menu.
    prominence: Literal["primary", "normal", "rare"] = "normal"
    #: A short note beside the label, such as a cost or a chance.
    detail: str = ""
    #: The fields in `ask` that this form requires although the verb does not.
    require: tuple[str, ...] = ()
    #: The fields in `ask` that this form shows unfolded.
    show: tuple[str, ...] = ()
    #: Labels that replace those of the verb's fields, by field name.
    labels: dict[str, str] = {}
    #: By field name, the text that the form puts before a typed value, such as `ability.`.
    prefixes: dict[str, str] = {}
    #: The valid actors of each selector field: `party`, `npcs`, `unseen` or `has:CONDITION`. By default, all.
    targets: dict[str, str] = {}
    #: Whether `who` takes exactly one actor.
    single: bool = False
    #: Whether it opens its form, with the preview, even if there is no field to ask for.
    confirm: bool = False
    #: If set, its form shows the `odds` query with these arguments, and with its own that `odds` also takes.
    odds: dict[str, Any] | None = None
    #: Whether players never get it, even if they may send its verb.
    gm_only: bool = False

    def as_primary(self, detail: str = "") -> Action:
        """Return this action as a primary one, with `detail` beside its label."""
        return replace(self, prominence="primary", detail=detail)

    def as_rare(self) -> Action:
        """Return this action as one that is listed in a menu."""
        return replace(self, prominence="rare")

    def with_form(self, *, require: str = "", show: str = "", **attributes: Any) -> Action:
        """Return this action with the form settings `attributes`. `require` and `show` are separated by spaces."""
        return replace(self, require=tuple(require.split()), show=tuple(show.split()), **attributes)


class Stepper(Struct, frozen=True, omit_defaults=True, gc=False):
    """The actions of a meter's − and + buttons. Each sends the first action that its user may, with `who` added."""

    decrease: tuple[Action, ...] = ()
    increase: tuple[Action, ...] = ()


class Card(BaseWidget, frozen=True, tag="card"):
    """A card for an aspect, an offer or a rule. `tokens` is the number of counters on it, such as free invokes."""

    title: str
    text: str = ""
    tags: tuple[str, ...] = ()
    tokens: int = 0
    dimmed: bool = False
    actions: tuple[Action, ...] = ()
    #: Whether only the GM receives it.
    secret: bool = False


class Grid(BaseWidget, frozen=True, tag="table"):
    """Rows under column headings."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    #: What pressing each row does. With these, a row is drawn as a tile: its first cell, its last, and then the rest.
    actions: tuple[Action, ...] = ()


class Chances(BaseWidget, frozen=True, tag="chances"):
    """Outcomes with their probabilities, from 0 to 1, drawn as bars."""

    label: str
    rows: tuple[tuple[str, float], ...]
    #: The probabilities that a form keeps beside its submit button. By default, the first row of the first widget.
    headline: tuple[tuple[str, float], ...] = ()


class Chart(BaseWidget, frozen=True, tag="chart"):
    """Named series over a range of journal entries. Each point is an entry's number and the value after it."""

    label: str
    max: int
    series: tuple[tuple[str, tuple[tuple[int, int], ...]], ...]
    #: The maximum of each of `series`. One that has none uses `max`.
    maximums: tuple[int, ...] = ()


class Modifier(Struct, frozen=True):
    """An amount that is added to a roll, with its source."""

    source: str
    amount: int


class RollResult(BaseWidget, frozen=True, tag="roll"):
    """Every die and every modifier, so that a player can see where the total came from."""

    title: str
    dice: tuple[Die, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    total: int | None = None
    #: What it was rolled against, in words.
    against: str = ""
    outcome: str = ""
    success: bool | None = None
    #: Effects that changed the dice instead of the total: "Wounded: one tier down".
    notes: tuple[str, ...] = ()


class Group(BaseWidget, frozen=True, tag="group"):
    """Widgets under a heading."""

    label: str
    widgets: tuple[Widget, ...]


type Cell = str | Gauge | Boxes
type Widget = Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group
