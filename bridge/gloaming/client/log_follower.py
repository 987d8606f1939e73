"""Following the journal by repeating a `log` query when its files change, so that a daemon may start or stop."""

import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from gloaming.client.base_client import BaseClient
from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Done, EntryView
from gloaming.storage.file_status import get_file_signature
from gloaming.storage.journal.sqlite_files import get_wal_path
from gloaming.storage.paths import CampaignPaths

POLL_INTERVAL_SECONDS = 0.1
PAGE_SIZE = 1_000


def follow_log(client: BaseClient, paths: CampaignPaths, envelope: CommandEnvelope) -> Iterator[Done]:
    """Yield a response for each page of new entries that match `envelope`, a `log` command.

    Existing entries come first only if the command has `after`, or a `limit` above 0.

    `client` sends the queries to the campaign at `paths`. Each response's `value` is a non-empty list of EntryView.
    """
    if not envelope.command.get("limit"):
        after = envelope.command.get("after")
        if after is None:
            after = max((entry.number for entry in _query_entries(client, limit=1)), default=0)
        envelope = replace(envelope, command=envelope.command | {"after": after, "limit": PAGE_SIZE})
    for _ in _poll_journal_changes(paths):
        while True:
            response = client.execute_envelope(envelope)
            entries = _decode_entries(response)
            after = entries[-1].number if entries else envelope.command.get("after", 0)
            envelope = replace(envelope, command=envelope.command | {"after": after, "limit": PAGE_SIZE})
            if not entries:
                break
            yield replace(response, value=entries)


def follow_entries(client: BaseClient, paths: CampaignPaths, after: int | None) -> Iterator[EntryView]:
    """Return an endless iterator of the entries after number `after`, or after the latest entry if that is None.

    `client` sends the queries to the campaign at `paths`. The start is fixed now, and not at the first iteration.
    """
    bounds = {} if after is None else {"before": after + 1}
    previous_entry = next(iter(_query_entries(client, limit=1, **bounds)), None)
    entries = _iterate_entries(client, paths, previous_entry)
    if after is not None and after > (previous_entry.number if previous_entry else 0):
        return (entry for entry in entries if entry.number > after)
    return entries


def _iterate_entries(client: BaseClient, paths: CampaignPaths, previous_entry: EntryView | None) -> Iterator[EntryView]:
    """Yield each entry after `previous_entry`, or from the first entry if that is None."""
    # A merge gives entries later numbers.
    seen_ids = {previous_entry.id} if previous_entry else set()
    for _ in _poll_journal_changes(paths):
        while True:
            # The page overlaps the previous entry, which detects a restore that removed it and reuses its number.
            entries = _query_entries(client, after=previous_entry.number - 1 if previous_entry else 0, limit=PAGE_SIZE)
            if previous_entry:
                if not entries or entries[0].at != previous_entry.at:
                    previous_entry = _find_latest_entry_until(client, previous_entry)
                    continue
                del entries[0]
            if not entries:
                break
            previous_entry = entries[-1]
            yield from (entry for entry in entries if entry.id not in seen_ids)
            seen_ids.update(entry.id for entry in entries)


def _find_latest_entry_until(client: BaseClient, removed_entry: EntryView) -> EntryView | None:
    """Return the latest entry that precedes `removed_entry` in both number and time, or None if there is none."""
    before = removed_entry.number
    while entries := _query_entries(client, before=before, limit=PAGE_SIZE):
        for entry in reversed(entries):
            if entry.at <= removed_entry.at:
                return entry
        before = entries[0].number
    return None


def _query_entries(client: BaseClient, **arguments: int) -> list[EntryView]:
    """Return the page of the log that `arguments` select, oldest first and with events."""
    command = {"type": "log", "follow": True, **arguments}
    return _decode_entries(client.execute_envelope(CommandEnvelope(command=command)))


def _decode_entries(response: Done) -> list[EntryView]:
    """Return the entries in `response`, whose `value` holds plain data from a daemon and Structs otherwise."""
    return msgspec.convert(response.value, list[EntryView])


def _poll_journal_changes(paths: CampaignPaths) -> Iterator[None]:
    """Yield at once, and then whenever the journal at `paths` may have changed. No lock is held meanwhile."""
    journal_files = str(paths.journal), str(get_wal_path(paths.journal))
    previous_signatures, had_changed = None, False
    while True:
        signatures = list(map(get_file_signature, journal_files))
        has_changed = signatures != previous_signatures
        # A write within the resolution of the file's timestamp may keep its signature, so each change is read twice.
        if has_changed or had_changed:
            yield
        previous_signatures, had_changed = signatures, has_changed
        time.sleep(POLL_INTERVAL_SECONDS)
