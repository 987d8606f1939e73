"""The characters of an NPC's unlinked tokens, which join, leave and return with those tokens."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import batched, islice

from gloaming.engine import limits
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.selectors import format_id_selector
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.verbs.cast import generate_unused_names
from gloaming.errors import CommandRefusedError
from gloaming.foundry.links import Link
from gloaming.foundry.world import FOUNDRY_PRINCIPAL, UNKNOWN_GM_PRINCIPAL, FoundryWorld, list_new_actors
from gloaming.storage.journal.changes import AFTER
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.search_keys import CREATED_OR_REMOVED_TERM, format_verb_key

#: The most characters that one `remove` can name within the limit of a selector.
_REMOVAL_BATCH_SIZE = limits.LIST_LENGTH // 2


class TokenCharacters:
    """The characters of the unlinked tokens in `world`."""

    def __init__(self, world: FoundryWorld) -> None:
        self.world = world
        self.links = world.links
        #: The normalized names of removed characters whose tokens Foundry's own undo may still bring back.
        self._reserved_names: set[str] = set()

    def add_characters(self, original_id: str, base_name: str, uuids: list[str]) -> None:
        """Give each token actor in `uuids` a fresh copy of `original_id`, named `base_name` with a number.

        Raises:
            CommandRefusedError: If the rules refuse the copies.
            StorageError: If the journal cannot be written.
        """
        with self.world.campaign.open_view(GM) as play:
            available_names = (
                name
                for name in generate_unused_names(play, base_name)
                if normalize_name(name) not in self._reserved_names
            )
            names = list(islice(available_names, len(uuids)))
        entry = self.world.execute_verb(FOUNDRY_PRINCIPAL, "foundry-token", who=f"id:{original_id}", names=names)
        for uuid, actor in zip(uuids, list_new_actors(entry) if entry else (), strict=True):
            self.links.set_link(actor.id, Link(uuid, token=True))

    def remove_characters(self, deleted_uuids: Iterable[str], principal: Principal) -> None:
        """Remove, as `principal`, each character that was made for one of the token actors in `deleted_uuids`."""
        world, npcs = self.world, []
        for uuid in deleted_uuids:
            # Deleting an actor takes its tokens' actors with it, and only unlinks them.
            has_base_actor = uuid[uuid.rfind("Actor.") :] in world.documents
            actor = world.get_character(uuid)
            if actor and actor.npc and has_base_actor and self.links.by_character[actor.id].token:
                npcs.append(actor)
        for batch in batched(npcs, _REMOVAL_BATCH_SIZE, strict=False):
            if entry := world.execute_verb(principal, "remove", who=",".join(map(format_id_selector, batch))):
                for npc in batch:
                    self.links.by_character[npc.id].retired = entry.number
                    self._reserved_names.add(normalize_name(npc.name))

    def remove_orphans(self) -> None:
        """Remove each character whose token is not in the world, unless the GM has undone an earlier such removal."""
        orphans = []
        for id, link in self.links.by_character.items():
            is_orphan = link.token and link.uuid not in self.world.documents and self.world.get_character(link.uuid)
            if is_orphan and not (link.retired and self._is_token_removal_undone(id)):
                orphans.append(link.uuid)
        self.remove_characters(orphans, UNKNOWN_GM_PRINCIPAL)

    def restore_characters(self, ids: Iterable[str]) -> None:
        """Bring back those of the characters `ids` that were removed with a token which now exists again."""
        ids_by_entry: dict[int, list[str]] = {}
        for id in ids:
            link = self.links.by_character[id]
            link.retired = 0
            if (
                link.token
                and not self.world.get_character(link.uuid)
                and (entry_number := self._find_token_removal(id))
            ):
                ids_by_entry.setdefault(entry_number, []).append(id)
        for entry_number, batch in ids_by_entry.items():
            with suppress(CommandRefusedError):
                self.world.execute_verb(FOUNDRY_PRINCIPAL, "foundry-token-restore", entry=entry_number, ids=batch)

    def _is_token_removal_undone(self, id: str) -> bool:
        """Return whether the last removal of `id` for a deleted token is undone. A merge may have renumbered it."""
        journal = self.world.campaign.journal
        span = range(1, journal.latest_number + 1)
        entries = journal.search_entries(span, [id], [format_verb_key("remove")], newest_first=True, rows=False)
        return next((entry.undone for entry in entries if _is_token_removal(entry, id)), False)

    def _find_token_removal(self, id: str) -> int | None:
        """Return the number of the entry that last removed `id`, if its token's deletion caused that.

        The journal is searched, since links are not rewound when the campaign is restored from a backup.
        """
        journal = self.world.campaign.journal
        for entry in journal.search_entries(
            range(1, journal.latest_number + 1), [id], words=[CREATED_OR_REMOVED_TERM], newest_first=True
        ):
            if isinstance(change := entry.changes.get(id), tuple) and change[AFTER] is None and not entry.corrects:
                return entry.number if _is_token_removal(entry, id) else None
        return None


def _is_token_removal(entry: Entry, id: str) -> bool:
    """Return whether `entry` removed `id` for a deleted token. A `remove` that a user sent has a request id."""
    return entry.verb == "remove" and not entry.request and f"id:{id}" in entry.order.command["who"].split(",")
