"""The commands that import, edit and export documents. Each contains its data, so that a correction can replay it.

Every CLI call loads this module, so each command imports its implementation only when it is resolved.
"""

from typing import Annotated, Literal

from msgspec import to_builtins

from gloaming.engine.execution.inputs import Principal
from gloaming.engine.play import Play
from gloaming.engine.rows import TableState
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.selectors import select
from gloaming.engine.triggers.occurrences import take_occurrences
from gloaming.engine.values import Who, about
from gloaming.engine.verb import Query, Usage, Verb
from gloaming.storage.file_format import FORMAT
from gloaming.workspace.documents.model import build_document, serialize_document
from gloaming.workspace.sync.merge import DocumentChange
from gloaming.workspace.transfer.import_items import ImportRequest

FILES_PRINCIPAL = Principal("file", "Files", gm=True, secrets=True, person=False)


class Import(ImportRequest, frozen=True, tag="import"):
    """Add or update characters atomically. Each is matched by id, or else by name."""

    usage = Usage("", "", internal=True)

    def resolve(self, play: Play) -> None:
        """Import the items into `play`, and set `play.value` to the counts, ids and ignored columns."""
        from gloaming.workspace.transfer.importer import import_actors

        import_actors(play, self)
        # An import describes a state, in which triggers have already had their effects.
        take_occurrences(play)


class Edit(Verb, frozen=True, tag="edit"):
    """Apply an edit of an actor's file or of table.json."""

    usage = Usage("", "", internal=True)

    id: Annotated[str, about("The actor's id, or `:table`.")]
    changes: Annotated[tuple[DocumentChange, ...], about("The values that changed in the file.")] = ()
    remarks: Annotated[tuple[str, ...], about("Messages for the GM's log, on changes that were not applied.")] = ()

    def resolve(self, play: Play) -> None:
        """Apply `changes` to `play`, and log `remarks` even if no value changes."""
        from gloaming.workspace.documents.edit import apply_changes
        from gloaming.workspace.documents.edit_events import coalesce_change_events
        from gloaming.workspace.documents.validation import validate_unique_name

        play.announce("File edited")
        with coalesce_change_events(play):
            apply_changes(play, self.id, self.changes)
        validate_unique_name(play, self.id)
        for remark in self.remarks:
            play.remark(None, remark, OVERRIDE, secret=True)
            play.require_commit()


class Export(Query, frozen=True, tag="export"):
    """Return complete actors with the table and the settings, the rows of an actor CSV, or its possible columns."""

    usage = Usage("", "", internal=True)

    who: Who = "all"
    form: Annotated[
        Literal["files", "rows", "columns"], about("Complete actors, only their sheets, or the names of their fields.")
    ] = "files"

    def resolve(self, play: Play) -> None:
        """Set `play.value` to the export of the actors that `who` selects."""
        from gloaming.workspace.transfer.csv_rows import build_actor_row, list_field_names
        from gloaming.workspace.transfer.settings_export import export_settings

        if self.form == "columns":
            play.value = {"fields": list_field_names(play), "settings": to_builtins(play.settings)}
            return
        actors = select(play, self.who)
        if self.form == "rows":
            play.value = [build_actor_row(play, actor) for actor in actors]
            return
        entity_ids = (TableState.id, *(actor.id for actor in actors))
        documents = (build_document(play.state, entity_id) for entity_id in entity_ids)
        table_data, *actor_data = (
            serialize_document(play.game, document, document.compute_digest()) for document in documents if document
        )
        play.value = {"rules": play.game.name, "format": FORMAT, "table": table_data, "actors": actor_data}
        if settings := export_settings(play):
            play.value["settings"] = settings


FILE_VERBS: tuple[type[Verb], ...] = (Import, Edit, Export)
