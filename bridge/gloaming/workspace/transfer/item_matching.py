"""Matching each item of an import to an actor: by id, by the name that its source last gave it, or by name."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.import_record import IMPORT_RECORD_PREFIX, ImportRecord
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.text.value_parsing import get_import_profile
from gloaming.engine.validation_issue import ValidationError, ValidationIssue
from gloaming.workspace.documents.decoder import convert_document
from gloaming.workspace.documents.error_location import LocatedError, locate_errors
from gloaming.workspace.documents.model import Document
from gloaming.workspace.transfer.import_items import ImportRequest, RowImport
from gloaming.workspace.transfer.source_snapshots import find_snapshot, is_unchanged


class ImportItem(Struct):
    """One actor of an import, from either kind of source."""

    location: str
    #: The id in the source, or "".
    source_id: str
    name: str
    source: Document | RowImport
    #: The id of the actor that this item matched or created, or "" until then.
    actor_id: str = ""
    #: The id of a removed actor that was imported from this item's source, or "".
    removed_id: str = ""
    #: Whether that actor is not added again.
    stays_removed: bool = False

    @property
    def has_source(self) -> bool:
        """Whether it is a row that is merged with the last import of its source."""
        return isinstance(self.source, RowImport) and bool(self.source.source)


def match_items(play: Play, request: ImportRequest) -> list[ImportItem]:
    """Return the items of `request`, with `actor_id` set on each that matches an existing actor.

    Raises:
        LocatedError: If a document is invalid, or two items have the same id or name.
    """
    items = _build_items(play, request)
    claimed_ids = _match_by_id(play, items)
    unmatched_items = _list_unmatched_items(items)
    if not request.adding:
        _match_by_name(play, unmatched_items, claimed_ids, {normalize_name(item.name) for item in items})
    for item in items:
        if isinstance(row := item.source, RowImport) and row.source:
            item.source = row = _read_npc_maximums(play, row, item.actor_id)
            if not item.actor_id and (snapshot := find_snapshot(play, item.removed_id or item.source_id, row)):
                item.removed_id = item.removed_id or item.source_id
                item.stays_removed = is_unchanged(play, row, snapshot) and not request.overwrite
    # An import of only removed actors can have no other purpose than to add them again.
    if all(item.stays_removed for item in items):
        for item in items:
            item.stays_removed = False
    return items


def _build_items(play: Play, request: ImportRequest) -> list[ImportItem]:
    items = []
    for document_import in request.actors:
        with locate_errors(document_import.place):
            document = convert_document(play.game, "actor", document_import.data)
        assert isinstance(document.entity, Actor)
        items.append(ImportItem(document_import.place, document.entity.id, document.entity.name, document))
    return items + [ImportItem(row.place, row.id, str(row.new.get("name", "")), row) for row in request.rows]


def _match_by_id(play: Play, items: list[ImportItem]) -> set[str]:
    """Set `actor_id` on each of `items` whose id an actor has. Return the ids of all `items`."""
    items_by_id: dict[str, ImportItem] = {}
    for item in (item for item in items if item.source_id):
        if (first := items_by_id.setdefault(item.source_id, item)) is not item:
            raise _build_item_error(item, "id", f"{first.location} has the same id. Import only one of them.")
        if isinstance(existing := play.state.entities.get(item.source_id), Actor):
            item.actor_id = item.source_id
        elif existing:
            raise _build_item_error(item, "id", "Another entity in the campaign has this id. Omit the id.")
    return set(items_by_id)


def _list_unmatched_items(items: list[ImportItem]) -> list[ImportItem]:
    """Return those of `items` that may be matched by name. Raise LocatedError for a duplicate name."""
    items_by_name = {normalize_name(item.name): item for item in items if item.actor_id}
    unmatched_items = []
    for item in (item for item in items if not item.actor_id):
        if (first := items_by_name.setdefault(normalize_name(item.name), item)) is item:
            unmatched_items.append(item)
        # Items that have the same name and each have an id, as in Foundry, are different characters.
        elif not (item.source_id and first.source_id):
            raise _build_item_error(item, "name", f"{first.location} is also called {item.name}. Rename one.")
    return unmatched_items


def _match_by_name(play: Play, items: list[ImportItem], claimed_ids: set[str], item_names: set[str]) -> None:
    """Set `actor_id` or `removed_id` on each of `items` that matches an actor whose id is not in `claimed_ids`."""
    ids_by_source_name = _index_source_names(play) if any(item.has_source for item in items) else {}
    for item in items:
        name, row = normalize_name(item.name), item.source
        renamed_ids, copy_ids = list[str](), list[str]()
        for actor_id in ids_by_source_name.get(name, ()):
            if isinstance(row, RowImport) and (snapshot := find_snapshot(play, actor_id, row)):
                if not isinstance(actor := play.state.entities.get(actor_id), Actor):
                    item.removed_id = actor_id
                # An actor that has taken the name of another item is that item's.
                elif normalize_name(actor.name) not in item_names:
                    (renamed_ids if snapshot.source == row.source else copy_ids).append(actor_id)
        candidate_ids = (*renamed_ids, *play.state.index.get(f"name:{name}", ()), *copy_ids)
        item.actor_id = next((actor_id for actor_id in candidate_ids if actor_id not in claimed_ids), "")
        claimed_ids.add(item.actor_id)


def _index_source_names(play: Play) -> dict[str, list[str]]:
    """Return the sorted ids of the imported actors, removed ones included, by each name that a source gave them."""
    ids_by_name = defaultdict(set)
    for entity in play.state.entities.values():
        for snapshot in entity.snapshots if isinstance(entity, ImportRecord) else ():
            name = normalize_name(str(snapshot.arguments.get("name", "")))
            ids_by_name[name].add(entity.id.removeprefix(IMPORT_RECORD_PREFIX))
    return {name: sorted(actor_ids) for name, actor_ids in ids_by_name.items()}


def _read_npc_maximums(play: Play, row: RowImport, actor_id: str) -> RowImport:
    """Return `row` with a stat block's meters as their maximums, if it describes an NPC. `actor_id` may be ""."""
    names = [name for name in get_import_profile(play.game).npc_maximums if f"{name}.max" not in row.columns]
    is_npc = row.as_npc or row.new.get("npc", play.get_actor(actor_id).npc if actor_id else row.stat_block)
    if not (names and is_npc):
        return row
    return replace(row, columns={f"{name}.max" if name in names else name: text for name, text in row.columns.items()})


def _build_item_error(item: ImportItem, field: str, message: str) -> LocatedError:
    return LocatedError(item.location, ValidationError(ValidationIssue(field, message)))
