"""What the journal knows about a file: the state that it was written from, and the edits of it that were applied."""

from msgspec import Struct

from gloaming.campaign.campaign import Campaign
from gloaming.engine.execution.changes import Changes
from gloaming.engine.rows import Actor, Entity, GameObject, TableState
from gloaming.storage.journal.changes import AFTER, BEFORE, list_whole_entities
from gloaming.storage.journal.entries import Entry
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.search_keys import UNOWNED_OBJECT_KEY, format_source_key
from gloaming.workspace.documents.decoder import convert_document
from gloaming.workspace.documents.file_version import FileVersion, parse_version
from gloaming.workspace.documents.model import Document, build_document
from gloaming.workspace.sync.index import FORMAT_1_VERSION_PREFIX


def is_version_known(journal: Journal, version_text: str) -> bool:
    """Return True if `journal` has the state that `version_text` names, even if its entry is superseded."""
    if (version := parse_version(version_text)) is None:
        return journal.metadata.get_value(FORMAT_1_VERSION_PREFIX + version_text, dict) is not None
    is_current_entry = journal.get_entry_hash(version.entry_number) == version.entry_hash
    return is_current_entry or journal.has_record(version.entry_hash)


def list_applied_edits(journal: Journal, base: str) -> list[Entry]:
    """Return the original of each entry of `journal` that applied a hand edit of `base`, oldest first."""
    return list(journal.search_entries(range(1, journal.latest_number + 1), [format_source_key(base)], originals=True))


class _EntryChanges(Struct, frozen=True):
    """The `changes` of entry `number`, and the ids of the game objects among them."""

    number: int
    changes: Changes
    object_ids: set[str]

    def select_changes(self, entity_id: str) -> Changes:
        """Return the changes to `entity_id` and to any game object."""
        return {id: self.changes[id] for id in (entity_id, *self.object_ids) if id in self.changes}


class BaseDocuments:
    """Finds the documents of `campaign` that files were written from. Use one for a batch of files, and discard it.

    It decodes each entry once, since the entry of a bulk command can concern every file in the batch.
    """

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._current_changes: dict[int, _EntryChanges] = {}
        #: The parent and the changes of each record, by hash. A marker has no changes.
        self._superseded_records: dict[str, tuple[str, _EntryChanges | None]] = {}

    def find_base(self, document: Document) -> Document | None:
        """Return the document that the file with the contents `document` was written from, or None if it is unknown."""
        journal, entity_id = self._campaign.journal, document.entity.id
        if (version := parse_version(document.version)) is None:
            data = journal.metadata.get_value(FORMAT_1_VERSION_PREFIX + document.version, dict)
            is_same_entity = data and data.get("id", TableState.id) == entity_id
            return convert_document(self._campaign.game, document.kind, data) if is_same_entity else None
        if not is_version_known(journal, document.version):
            return None
        return document if document.is_unedited() else self._rebuild_document(entity_id, document.owner_id, version)

    def _rebuild_document(self, entity_id: str, owner_id: str, version: FileVersion) -> Document | None:
        """Return the document of `entity_id`, whose game objects have `owner_id`, after the entry that `version` names.

        The current document is rewound to where that entry's branch forks, and then moved forward along the branch.
        """
        journal, superseded_entries = self._campaign.journal, self._read_superseded_branch(version.entry_hash)
        first_number = superseded_entries[0].number if superseded_entries else version.entry_number + 1
        later_numbers = journal.search_numbers(
            range(first_number, journal.latest_number + 1),
            [entity_id, owner_id or UNOWNED_OBJECT_KEY],
            newest_first=True,
        )
        current = build_document(self._campaign.state, entity_id)
        entities: dict[str, Entity | None] = (
            {entity.id: entity for entity in (current.entity, *current.game_objects)} if current else {}
        )
        for entries, side in ((map(self._read_changes, later_numbers), BEFORE), (superseded_entries, AFTER)):
            entities |= journal.patch_entities(entities, (entry.select_changes(entity_id) for entry in entries), side)
        if not isinstance(entity := entities.get(entity_id), Actor | TableState):
            return None
        owned = (entities[object_id] for object_id in sorted(entities))
        return Document(
            entity, tuple(item for item in owned if isinstance(item, GameObject) and item.owner == owner_id)
        )

    def _read_changes(self, number: int) -> _EntryChanges:
        if number not in self._current_changes:
            self._current_changes[number] = _extract_changes(self._campaign.journal.get_original_entry(number))
        return self._current_changes[number]

    def _read_superseded_branch(self, head: str) -> list[_EntryChanges]:
        """Return the superseded entries that lead to the record `head`, oldest first. A current entry has none."""
        journal = self._campaign.journal
        entries: list[_EntryChanges | None] = []
        while True:
            if head not in self._superseded_records:
                if (record := journal.get_record(head)) is None:
                    return list(filter(None, reversed(entries)))
                with journal.translate_errors():
                    entry = None if record.is_marker else journal.decoder.decode_entry(record.body)
                self._superseded_records[head] = record.parent, _extract_changes(entry) if entry else None
            head, changes = self._superseded_records[head]
            entries.append(changes)


def _extract_changes(entry: Entry) -> _EntryChanges:
    whole_entities = (*list_whole_entities(entry.changes, BEFORE), *list_whole_entities(entry.changes, AFTER))
    object_ids = {entity.id for entity in whole_entities if isinstance(entity, GameObject)}
    return _EntryChanges(entry.number, entry.changes, object_ids)
