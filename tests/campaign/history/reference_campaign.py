"""The oracle for corrections: a new campaign that executes the commands in order, with the recorded dice."""

import re
from collections import Counter
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from gloaming.errors import CommandRefusedError
from gloaming.protocol.messages import Refused
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines


class ReplayConflictError(Exception):
    """The reference campaign refuses the entry numbered `args[0]`, needs other dice, or lacks a referenced entity."""


class ReferenceMismatchError(Exception):
    """A name resolves to another card or offer in the reference campaign, whereas a correction uses the recorded id."""


def generate_envelope(harness, random):
    """Return a random command for the game of `harness`, drawing from `random` until a line parses."""
    while True:
        with suppress(CommandRefusedError):
            return harness.parse_line(generate_line(harness.game.name, random.choice))


def create_random_campaign(game, random, command_count):
    """Return an InMemoryCampaign of `game` that was sent its setup lines and `command_count` commands from `random`."""
    harness = InMemoryCampaign(game, *list_setup_lines(game), seed=random.random())
    for _ in range(command_count):
        harness.send_envelope(generate_envelope(harness, random))
    return harness


def normalize_ids(entities):
    """Return `entities` as JSON data, with each generated id replaced by its rank in creation order."""
    text = msgspec.json.encode(entities, order="sorted").decode()
    generated_ids = sorted(entity_id for entity_id in entities if not entity_id.startswith(":"))
    ranks = {entity_id: f"id{rank}" for rank, entity_id in enumerate(generated_ids)}
    return msgspec.json.decode(re.sub(r"[0-9a-f]{16,}", lambda match: ranks.get(match[0], "deleted"), text))


def record_origins(number, entry, origins):
    """Add to `origins` the origin of each id that `entry` generated: `number`, the type and owner, and an ordinal.

    Two campaigns generate different ids, so entities are matched by origin.
    """
    counts = Counter()
    for entity_id in entry.inputs.ids:
        entity = entry.changes.get(entity_id, (None, None))[1]
        type_and_owner = type(entity), origins.get(getattr(entity, "owner", ""))
        counts[type_and_owner] += 1
        origins[entity_id] = number, type_and_owner, counts[type_and_owner]


class ReferenceCampaign:
    """A new campaign of `game`, in which any of the recorded `entries` can be repeated."""

    def __init__(self, game, entries):
        self.harness = InMemoryCampaign(game, settings="")
        self._recorded_origins, self._reference_origins = {}, {}
        for entry in entries:
            record_origins(entry.number, entry, self._recorded_origins)

    def execute_command(self, number, envelope):
        """Execute `envelope` as the recorded entry `number`. Return its entry, None for a no-op, or the Refused."""
        response = self.harness.send_envelope(envelope)
        if isinstance(response, Refused):
            return response
        if entry := response.entry and self.harness.campaign.journal.get_entry(response.entry):
            record_origins(number, entry, self._reference_origins)
        return entry

    def repeat_entry(self, entry):
        """Execute the command of `entry` with its recorded dice and actors.

        Raises:
            ReplayConflictError: If a correction must be refused at `entry`.
            ReferenceMismatchError: If this campaign cannot predict the correction's result.
        """
        entities = self.harness.campaign.state.entities
        ids_by_origin = {
            origin: entity_id for entity_id, origin in self._reference_origins.items() if entity_id in entities
        }
        references = {key: list(map(self._recorded_origins.get, ids)) for key, ids in entry.inputs.names.items()}
        actor_origins = {
            key.removeprefix("character:"): references.pop(key)[0]
            for key in list(references)
            if key.startswith("character:")
        }
        command = {
            key: f"id:{ids_by_origin.get(actor_origins[value])}"
            if isinstance(value, str) and value in actor_origins
            else value
            for key, value in entry.order.command.items()
        }
        faces = tuple(face for _, face in entry.inputs.dice)
        result = self.execute_command(entry.number, replace(entry.order, command=command, dice=faces))
        referenced_origins = {origin for origins in references.values() for origin in origins}
        if isinstance(result, Refused):
            has_all_references = referenced_origins and referenced_origins <= ids_by_origin.keys()
            is_mismatch = result.code in ("unknown", "ambiguous") and has_all_references
            raise ReferenceMismatchError if is_mismatch else ReplayConflictError(entry.number)
        if result and result.inputs.dice != entry.inputs.dice:
            raise ReplayConflictError(entry.number)
        for key, ids in result.inputs.names.items() if result else ():
            recorded_key = self._translate_key(key)
            if recorded_key in references and references[recorded_key] != list(map(self._reference_origins.get, ids)):
                is_mismatch = set(references[recorded_key]) <= ids_by_origin.keys()
                raise ReferenceMismatchError if is_mismatch else ReplayConflictError(entry.number)

    def _translate_key(self, key):
        """Return the reference `key`, with an id of this campaign replaced by the recorded id of the same origin."""
        kind, _, name = key.partition(":")
        origin = self._reference_origins.get(name)
        return next(
            (f"{kind}:{entity_id}" for entity_id, other in self._recorded_origins.items() if other == origin), key
        )
