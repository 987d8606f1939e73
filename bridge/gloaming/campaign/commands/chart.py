"""The `chart` command, which plots each actor's meters over a session."""

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.sessions import (
    SessionOption,
    find_session_span,
    read_effective_entries,
)
from gloaming.engine.meters import list_meter_names
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity
from gloaming.engine.selectors import select
from gloaming.engine.values import Who
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.widgets import Chart, Text
from gloaming.storage.journal.changes import AFTER
from gloaming.storage.journal.snapshots import compute_past_entities


class ChartPools(HistoryVerb, Query, frozen=True, tag="chart"):
    """Chart each character's pools across a session."""

    usage = Usage("who", "chart", access="anyone", section="History")

    who: Who = "party"
    session: SessionOption = None

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Write to `play` a chart from `history` for each selected actor whose meters the principal may read."""
        journal = history.journal
        actors = [actor for actor in select(play, self.who) if play.reads(actor)]
        session, span = find_session_span(journal, play, self.session)
        past_entities = compute_past_entities(journal, play.state, span.start, {actor.id for actor in actors})
        entities = {actor.id: past_entities.get(actor.id, actor) for actor in actors}
        versions = {actor_id: {span.start - 1: entity} for actor_id, entity in entities.items()}
        for entry in read_effective_entries(journal, span, versions.keys()):
            for actor_id, entity in journal.patch_entities(entities, [entry.changes], AFTER, versions.keys()).items():
                versions[actor_id][entry.number] = entities[actor_id] = entity
        charts = [chart for actor in actors if (chart := _build_chart(play, actor, versions[actor.id], span.stop - 1))]
        play.value = {"session": session, "charts": charts}
        play.widgets += charts or [Text(f"There are no pools to chart in session {session}.")]


def _build_chart(play: Play, actor: Actor, versions: dict[int, Entity | None], last_number: int) -> Chart | None:
    """Return the chart of `actor` from its `versions` by entry number, or None if it has no meter to plot.

    A series has a point at its first value, at each change, and at entry `last_number`.
    """
    readable_versions = {
        number: version for number, version in versions.items() if isinstance(version, Actor) and play.reads(version)
    }
    series, maximums = [], []
    for name in list_meter_names(play):
        meters = {
            number: version.meters[name] for number, version in readable_versions.items() if name in version.meters
        }
        if meter_max := max((meter.max for meter in meters.values()), default=0):
            points: list[tuple[int, int]] = []
            for number, meter in meters.items():
                if not points or points[-1][1] != meter.value:
                    points.append((number, meter.value))
            series.append((play.game.label(name), tuple((dict(points) | {last_number: points[-1][1]}).items())))
            maximums.append(meter_max)
    return Chart(actor.name, max(maximums), tuple(series), tuple(maximums)) if series else None
