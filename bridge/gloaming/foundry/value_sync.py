"""Three-way sync of mirrored values: edits made in Foundry become commands, and conflicts wait for the GM."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.fields import get_table_fields
from gloaming.engine.selectors import format_id_selector
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError, StorageError
from gloaming.foundry.accepted_edits import AcceptedEdit, AcceptedEdits
from gloaming.foundry.conflicts import ALL_CONFLICTS, Conflict, build_conflict_question, format_conflict_id
from gloaming.foundry.merge import MergeAction, choose_merge_action
from gloaming.foundry.merge_base import parse_base
from gloaming.foundry.mirror_config import MirrorConfig
from gloaming.foundry.world import UNKNOWN_GM_PRINCIPAL, FoundryWorld
from gloaming.protocol.foundry_messages import Prompt

#: The UUID that denotes the world's settings.
SETTINGS = ""
MAX_CONFLICTS_SHOWN = 50
#: The default of a path for which the tab reports none.
_USUAL_DEFAULT = 0


class FoundryValues(Struct, frozen=True):
    """What an actor, or the world's settings, holds at each mirrored path."""

    uuid: str
    values: dict[str, Any]
    defaults: dict[str, Any]
    base: dict[str, int] = {}
    #: The paths whose base the tab recorded after the system changed a write. No signature covers those.
    unsigned_paths: frozenset[str] = frozenset()


class ValueSync:
    """The mirrored values of `world`, with their conflicts."""

    def __init__(self, world: FoundryWorld) -> None:
        self.world = world
        self.mirror = MirrorConfig()
        self.accepted_edits = AcceptedEdits(world.campaign.journal)
        #: By UUID and path.
        self.conflicts: dict[str, dict[str, Conflict]] = {}

    def get_writable_values(self, uuid: str) -> dict[str, int]:
        """Return the values to write to `uuid`, by path. It settles each conflict in which both sides now agree."""
        values, conflicts = self._get_daemon_values(uuid), self.conflicts.get(uuid)
        if not conflicts:
            return values
        agreed = {
            path: conflict.foundry_value
            for path, conflict in conflicts.items()
            if conflict.foundry_value == str(values.get(path))
        }
        if agreed:
            self.accepted_edits.add_edits(
                [AcceptedEdit(uuid, agreed, entry_number=self.world.campaign.journal.latest_number)]
            )
        self._drop_conflicts(uuid, [path for path in conflicts if path in agreed or path not in values])
        return {path: value for path, value in values.items() if path not in conflicts}

    def get_conflict_bases(self, uuid: str) -> dict[str, int]:
        """Return the merge base of each path of `uuid` that is in conflict, which must outlast writes to the rest."""
        conflicts = self.conflicts.get(uuid, {})
        return parse_base({path: conflict.base for path, conflict in conflicts.items() if conflict.base is not None})

    def merge_values(self, documents: Iterable[FoundryValues]) -> None:
        """Merge what `documents` hold with the campaign: apply edits made while disconnected, and record conflicts.

        Raises:
            StorageError: If the journal cannot be written.
        """
        accepted_values = self.accepted_edits.get_accepted_values()
        edits: list[AcceptedEdit] = []
        for document in documents:
            self.conflicts.pop(document.uuid, None)
            for path, action, conflict in self._compare_values(document, accepted_values.get(document.uuid, {})):
                if action is not MergeAction.MOVE_BASE:
                    self.conflicts.setdefault(document.uuid, {})[path] = conflict
                if action is not MergeAction.PROMPT:
                    sender_key = UNKNOWN_GM_PRINCIPAL.key if action is MergeAction.APPLY else ""
                    edits.append(AcceptedEdit(document.uuid, {path: conflict.foundry_value}, sender_key))
        self.accepted_edits.add_edits(edits)
        for edit in edits:
            if edit.sender_key:
                self._apply_disconnected_edit(edit)

    def apply_values(self, principal: Principal, uuid: str, values: dict[str, Any]) -> None:
        """Apply `values`, which Foundry holds at paths of `uuid`, as `principal`'s command.

        Their conflicts are settled and the actor is written again, whether or not the rules allow them.

        Raises:
            CommandRefusedError: If `principal` may not make the change, or the rules refuse it.
        """
        daemon_values = self._get_daemon_values(uuid)
        mirrored = {path: str(value) for path, value in values.items() if path in daemon_values}
        self._drop_conflicts(uuid, mirrored)
        changed = {path: value for path, value in mirrored.items() if value != str(daemon_values[path])}
        # An actor's fields change in one command, and the table's in one each.
        batches = [dict([item]) for item in changed.items()] if uuid == SETTINGS else [changed]
        edits = [AcceptedEdit(uuid, batch, principal.key) for batch in batches if batch]
        unchanged = {path: value for path, value in mirrored.items() if path not in changed}
        moved_bases = [AcceptedEdit(uuid, unchanged, entry_number=self.world.campaign.journal.latest_number)]
        self.accepted_edits.add_edits(edits + moved_bases if unchanged else edits)
        for edit in edits:
            self._run_edit(principal, edit)

    def count_conflicts(self) -> int:
        """Return the number of values that wait for the GM."""
        return sum(map(len, self.conflicts.values()))

    def list_questions(self) -> list[Prompt]:
        """Return a prompt for each of the first MAX_CONFLICTS_SHOWN conflicts."""
        fields, get_label, questions = self.mirror.actor | self.mirror.table, self.world.campaign.game.label, []
        items = ((uuid, *item) for uuid, conflicts in self.conflicts.items() for item in conflicts.items())
        for uuid, path, conflict in islice(items, MAX_CONFLICTS_SHOWN):
            if (value := self._get_daemon_values(uuid).get(path)) is not None:
                actor = self.world.get_character(uuid)
                subject = f"{actor.name if actor else 'The table'}, {get_label(fields[path])}"
                questions.append(build_conflict_question(format_conflict_id(uuid, path), subject, value, conflict))
        return questions

    def resolve_conflicts(self, question_id: str, principal: Principal, *, take_foundry: bool) -> list[str]:
        """Settle the conflict `question_id`, or every conflict for ALL_CONFLICTS, in favour of one side.

        Returns:
            The reason for each of Foundry's values that the rules refused.

        Raises:
            CommandRefusedError: If there is no such conflict.
        """
        selected = {
            uuid: values
            for uuid, conflicts in self.conflicts.items()
            if (
                values := {
                    path: conflict.foundry_value
                    for path, conflict in conflicts.items()
                    if question_id in (ALL_CONFLICTS, format_conflict_id(uuid, path))
                }
            )
        }
        if not selected:
            raise CommandRefusedError(ErrorCode.UNKNOWN, "That conflict has already been settled.")
        reasons = []
        for uuid, values in selected.items():
            conflicts = dict(self.conflicts[uuid])
            self._drop_conflicts(uuid, values)
            try:
                if take_foundry:
                    self.apply_values(principal, uuid, values)
            except GloamingError as error:
                reasons.append(error.message)
                # The value may fit once another is settled, as points do under a higher maximum.
                if uuid in self.conflicts or isinstance(error, StorageError):
                    self.conflicts[uuid] = conflicts
        return reasons

    def _compare_values(
        self, document: FoundryValues, accepted_values: dict[str, str]
    ) -> Iterator[tuple[str, MergeAction, Conflict]]:
        """Yield each path of `document` that cannot simply be overwritten, with its action and both of its values."""
        for path, daemon_value in self._get_daemon_values(document.uuid).items():
            value, written = document.values.get(path), document.base.get(path)
            if value is None or str(value) == str(written):
                continue
            base = accepted_values.get(path, None if written is None else str(written))
            default = document.defaults.get(path, _USUAL_DEFAULT)
            action = choose_merge_action(str(value), str(daemon_value), base, str(default))
            if action is MergeAction.APPLY and path in document.unsigned_paths:
                action = MergeAction.PROMPT
            if action is not MergeAction.WRITE:
                yield path, action, Conflict(str(value), base)

    def _apply_disconnected_edit(self, edit: AcceptedEdit) -> None:
        """Run `edit` with the least rights that could have made it. If that is refused, its conflict stays."""
        actor, (path,) = self.world.get_character(edit.uuid), edit.values
        # Only a GM can write a world setting.
        principal = replace(UNKNOWN_GM_PRINCIPAL, gm=False, owns=(actor.id,)) if actor else UNKNOWN_GM_PRINCIPAL
        try:
            self._run_edit(principal, edit)
        except CommandRefusedError as error:
            conflicts = self.conflicts[edit.uuid]
            conflicts[path] = replace(conflicts[path], reason=error.message)
        else:
            self._drop_conflicts(edit.uuid, [path])

    def _run_edit(self, principal: Principal, edit: AcceptedEdit) -> None:
        command: dict[str, Any]
        if actor := self.world.get_character(edit.uuid):
            fields = {self.mirror.actor[path]: value for path, value in edit.values.items()}
            command = {"type": "foundry-edit", "who": format_id_selector(actor), "values": fields}
        else:
            ((key, value),) = edit.values.items()
            command = {"type": "set", "who": "table", "field": self.mirror.table[key], "value": value, "absolute": True}
        campaign = self.world.campaign
        campaign.execute_command(
            CommandEnvelope(command=command), replace(principal, can_edit_meters=True), edit.request_id
        )
        edit.entry_number = campaign.journal.latest_number

    def _get_daemon_values(self, uuid: str) -> dict[str, int]:
        if uuid != SETTINGS:
            actor = self.world.get_character(uuid)
            return self.mirror.get_values(actor) if actor else {}
        if not self.mirror.table:
            return {}
        with self.world.campaign.open_view(GM) as play:
            fields = get_table_fields(play)
        return {key: value for key, field in self.mirror.table.items() if isinstance(value := fields.get(field), int)}

    def _drop_conflicts(self, uuid: str, paths: Iterable[str]) -> None:
        conflicts = self.conflicts.get(uuid, {})
        for path in paths:
            conflicts.pop(path, None)
            if uuid != SETTINGS:
                self.world.links.dirty_uuids.add(uuid)
        if not conflicts:
            self.conflicts.pop(uuid, None)
