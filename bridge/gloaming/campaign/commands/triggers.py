"""The `triggers` command, which lists the triggers with their next and latest firings."""

from msgspec import Struct

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.engine.events import TriggerEvent
from gloaming.engine.execution.pipeline import sync_external_clock
from gloaming.engine.play import Play
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.triggers.forecast import iterate_next_firings
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.widgets import Grid, Text
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.search_keys import format_trigger_key


class LatestFiring(Struct, frozen=True):
    """A firing in the entry numbered `entry`. `refusal` says why it was rolled back, or is ""."""

    entry: int
    time: str
    refusal: str


class TriggerStatus(Struct, frozen=True):
    """A trigger's settings. `next` is the game time of its next firing, or None if the clock does not decide that."""

    name: str
    on: str
    who: str
    run: tuple[str, ...]
    notify: str
    macro: str
    next: str | None
    latest: LatestFiring | None


class ListTriggers(HistoryVerb, Query, frozen=True, tag="triggers"):
    """List the triggers of gloam.toml, each with its next and latest firing."""

    usage = Usage("", "triggers", section="Look")

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Write the triggers to `play` in file order. Raise CommandRefusedError if its principal may not see them."""
        if not play.principal.secrets:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "Triggers are the GM's secret. Pair this browser, or use the command line."
            )
        sync_external_clock(play, is_live=True)
        play.take_events()
        next_times = {name: format_game_time(play, due) for due, name in iterate_next_firings(play)}
        play.value = []
        for name in play.settings.trigger_order:
            config, latest = play.settings.triggers[name], _find_latest_firing(history.journal, play, name)
            fields = config.on, config.who, config.run, config.notify, config.macro
            play.value.append(TriggerStatus(name, *fields, next_times.get(name), latest))
        rows = tuple(map(_format_row, play.value))
        play.widgets.append(
            Grid(("Trigger", "On", "Next", "Latest", "Does"), rows)
            if rows
            else Text("There are no triggers. A table [triggers.NAME] in gloam.toml declares one.")
        )
        play.widgets += [
            Text(f"{status.name} was refused in [{status.latest.entry}]: {status.latest.refusal}")
            for status in play.value
            if status.latest and status.latest.refusal
        ]


def _find_latest_firing(journal: Journal, play: Play, name: str) -> LatestFiring | None:
    span = range(1, journal.latest_number + 1)
    for entry in journal.search_entries(span, [format_trigger_key(name)], newest_first=True, rows=False):
        for event in () if entry.undone else reversed(entry.events):
            if type(event) is TriggerEvent and event.trigger == name:
                return LatestFiring(entry.number, format_game_time(play, event.time), event.refusal)
    return None


def _format_row(status: TriggerStatus) -> tuple[str, ...]:
    actions = [*status.run, status.notify and f"notify {status.notify}", status.macro and f"macro {status.macro}"]
    latest = status.latest
    return (
        status.name,
        f"{status.on} ({status.who})" if status.who else status.on,
        status.next or "",
        f"[{latest.entry}] {latest.time}{' (refused)' * bool(latest.refusal)}" if latest else "never",
        "; ".join(filter(None, actions)),
    )
