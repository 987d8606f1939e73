"""The `log` command, which lists entries with filters and pagination."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from gloaming.campaign.commands.base import HistoryVerb
from gloaming.campaign.entry_views import build_entry_views
from gloaming.campaign.history.interface import History
from gloaming.campaign.history.scenario_export import export_scenarios
from gloaming.campaign.history.sessions import find_session_span
from gloaming.campaign.history.summaries import format_annotations, get_visible_verb, list_visible_events
from gloaming.engine.play import Play
from gloaming.engine.rows import TableState
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.engine.text.summaries import format_summary_line
from gloaming.engine.values import BoundedText, Positive, about
from gloaming.engine.verb import CommandEnvelope, Query, Usage
from gloaming.engine.widgets import Text
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.protocol.messages import EntryView
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.search_keys import (
    PUBLIC_EVENT_KEY,
    build_search_keys,
    format_sender_key,
    format_verb_key,
    get_subject_id,
)

DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 10_000

_PageBoundary = Annotated[int, Meta(ge=0, le=10**12)]


class Log(HistoryVerb, Query, frozen=True, tag="log"):
    """List the latest entries, oldest first. An entry must match every filter."""

    usage = Usage("who", "log --limit 5", access="anyone", gm_fields="as_test", section="History")

    who: Annotated[BoundedText, about("Only entries about these characters, or about `table`.")] = ""
    verb: Annotated[BoundedText, about("Only this verb. Separate several with commas.")] = ""
    sender: Annotated[BoundedText, about("Only this sender, by the name in the log.")] = ""
    session: Annotated[Positive | None, about("Only this session.")] = None
    before: Annotated[_PageBoundary | None, about("The page that ends before this entry.")] = None
    after: Annotated[_PageBoundary | None, about("The page that starts after this entry.")] = None
    limit: Annotated[
        Annotated[int, Meta(ge=0, le=MAX_PAGE_SIZE)] | None,
        about(f"How many entries: {DEFAULT_PAGE_SIZE}, or {MAX_PAGE_SIZE:,} for a test. --follow starts with none."),
    ] = None
    follow: Annotated[bool, about("On the command line, keep printing new entries, until Ctrl-C.")] = False
    as_test: Annotated[bool, about("Print the entries as a .play scenario, for `gloam check`.")] = False

    def execute_command(self, history: History, play: Play, envelope: CommandEnvelope) -> None:
        """Write to `play` one page of the matching entries of `history`, or with `as_test` a .play file.

        Raises:
            CommandRefusedError: If a filter is invalid, or if the scenario cannot be exported.
        """
        default_limit = MAX_PAGE_SIZE if self.as_test else DEFAULT_PAGE_SIZE
        limit = default_limit if self.limit is None else self.limit
        entries = self._find_entries(history, play)
        if self.as_test:
            self._export_entries(history, play, [entry.number for entry in islice(entries, limit)])
            return
        all_views = build_entry_views(play.game, entries, secrets=play.principal.secrets, with_events=self.follow)
        views = list(islice(all_views, limit + 1))
        play.value = page = sorted(views[:limit], key=lambda view: view.number)
        play.widgets += [Text(format_log_line(view)) for view in page]
        if self.follow or not limit:
            return
        if not page:
            has_filter = self != Log(limit=self.limit)
            play.widgets.append(Text("No entry matches." if has_filter else "Nothing has happened yet."))
        elif len(views) > limit and self.limit is None:
            if self.after is None:
                play.widgets.insert(0, Text(f"Earlier entries: --before {page[0].number}"))
            else:
                play.widgets.append(Text(f"Later entries: --after {page[-1].number}"))

    def _export_entries(self, history: History, play: Play, numbers: list[int]) -> None:
        """Export all entries from the lowest of `numbers` to the highest, because those between affect the state."""
        if self.follow:
            raise CommandRefusedError(
                ErrorCode.INVALID, "A test covers a fixed range of entries. Give either --as-test or --follow."
            )
        if not play.principal.secrets:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "A test contains the GM's secrets. Request it on the command line."
            )
        if not numbers:
            raise CommandRefusedError(ErrorCode.UNKNOWN, "No entry matches, so there is no test to write.")
        play.value = "\n".join(export_scenarios(history, play, min(numbers), max(numbers)))
        play.widgets.append(Text(play.value))

    def _find_entries(self, history: History, play: Play) -> Iterator[Entry]:
        """Yield the entries that match the filters, newest first, or oldest first if `after` is set."""
        journal = history.journal
        span = (
            find_session_span(journal, play, self.session)[1] if self.session else range(1, journal.latest_number + 1)
        )
        stop = span.stop if self.before is None else min(span.stop, self.before)
        span = range(max(span.start, (self.after or 0) + 1), stop)
        key_groups, can_read_secrets = self._build_key_groups(history, play), play.principal.secrets
        audience_groups = [] if can_read_secrets else [{PUBLIC_EVENT_KEY}]
        newest_first = self.after is None
        for entry in journal.search_entries(span, *key_groups, *audience_groups, newest_first=newest_first, rows=False):
            # For the GM, only a corrected entry can be a false positive of the index.
            if key_groups and (not can_read_secrets or entry.revised or entry.by):
                if can_read_secrets:
                    keys = set(build_search_keys(journal.get_entry(entry.number) or entry))
                else:
                    keys = _build_public_keys(entry)
                if not all(keys & key_group for key_group in key_groups):
                    continue
            yield entry

    def _build_key_groups(self, history: History, play: Play) -> list[set[str]]:
        """Return one set of search keys for each of the filters `who`, `verb` and `sender` that is given."""
        key_groups = []
        if self.who:
            is_table = normalize_name(self.who) == "table"
            key_groups.append({TableState.id} if is_table else {actor.id for actor in select(play, self.who)})
        if self.verb:
            verbs = [normalize_name(verb) for verb in self.verb.split(",")]
            if unknown_verb := next((verb for verb in verbs if verb not in history.verbs), None):
                raise build_unknown_error(unknown_verb, "verb", list(history.verbs))
            key_groups.append(set(map(format_verb_key, verbs)))
        if self.sender:
            key_groups.append({format_sender_key(self.sender)})
        return key_groups


def _build_public_keys(entry: Entry) -> set[str]:
    """Return the search keys of the public events of `entry`. Any other key could reveal the subject of a secret."""
    events = list_visible_events(entry, secrets=False)
    if not events:
        return set()
    if (verb := get_visible_verb(entry, secrets=False)) != entry.verb:
        entry = replace(entry, order=CommandEnvelope(command={"type": verb}))
    verb_keys = (key for key in build_search_keys(replace(entry, events=events)) if key.startswith(format_verb_key("")))
    return {format_sender_key(entry.sender.name), *verb_keys, *map(get_subject_id, events)}


def format_log_line(view: EntryView) -> str:
    """Return `view` as one line of the log."""
    summary = " ".join(format_summary_line(view.story).split()) or "nothing"
    annotations = format_annotations(undone=view.undone, corrected=view.corrected, forced=view.forced, note=view.note)
    return f"[{view.number}] {view.sender}: {summary}{annotations}"
