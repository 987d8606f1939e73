"""Enrolment: linking a Foundry actor to a character of the same name, or to a new one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct

from gloaming.engine.rows import Actor
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.foundry.actor_data import extract_creation_fields, prepare_actor
from gloaming.foundry.links import Link
from gloaming.foundry.mirror_config import GLOAMING_SYSTEM
from gloaming.foundry.sync_coordinator import SyncCoordinator
from gloaming.foundry.value_sync import FoundryValues
from gloaming.foundry.world import FoundryWorld, list_new_actors
from gloaming.protocol.foundry_messages import ActorCreationRequest, Candidate, LinkRequest
from gloaming.protocol.messages import Done, Refused, Response


class Proposal(Struct):
    """How one Foundry actor could be enrolled."""

    uuid: str
    name: str
    #: The id of the character that it is linked to, or "".
    linked: str
    #: The id of a character with the same name and no actor, or "".
    namesake: str
    #: Values for the arguments of `new`.
    prefill: dict[str, Any]


def build_proposals(sync: SyncCoordinator, candidates: list[Candidate]) -> list[Proposal]:
    """Return a proposal for each of `candidates` in the world of `sync`. No character is proposed twice."""
    world = sync.world
    proposals, proposed_ids = [], set[str]()
    for candidate in candidates:
        matching_ids = world.campaign.state.list_ids(f"name:{normalize_name(candidate.name)}")
        match_id = next((id for id in matching_ids if id not in proposed_ids and not world.has_actor(id)), "")
        proposed_ids.add(match_id)
        linked_id = character.id if (character := world.get_character(candidate.uuid)) else ""
        proposals.append(Proposal(candidate.uuid, candidate.name, linked_id, match_id, _build_prefill(sync, candidate)))
    return proposals


def handle_link_request(
    sync: SyncCoordinator, request: LinkRequest, execute_command: Callable[[CommandEnvelope], Response]
) -> Response:
    """Link or unlink the actor of `request` in the world of `sync`, and return the response.

    `execute_command` runs the request's `new` command, if it has one.

    Raises:
        CommandRefusedError: If the actor or character does not exist, or the command does not create one character.
    """
    world, response = sync.world, Done(request.id)
    if (document := world.documents.get(request.uuid)) is None:
        raise CommandRefusedError(
            ErrorCode.UNKNOWN, "That actor is not in the world. One in a compendium must be imported first."
        )
    if request.order:
        if request.order.command.get("type") != "new" or request.order.command.get("count", 1) != 1:
            raise CommandRefusedError(ErrorCode.INVALID, "The command of an enrolment must create one character.")
        creation = execute_command(request.order)
        if isinstance(creation, Refused) or creation.entry is None:
            return creation
        response, (actor,) = creation, list_new_actors(world.campaign.journal.get_original_entry(creation.entry))
        world.links.set_link(actor.id, Link(request.uuid, token=bool(document.base)))
    elif request.character:
        world.links.set_link(_require_character(world, request.character).id, Link(request.uuid))
        sync.value_sync.merge_values([FoundryValues(request.uuid, request.values, document.defaults)])
    else:
        world.links.decline_actor(request.uuid)
    tokens = sync.actor_sync.add_token_characters(request.uuid)
    sync.value_sync.merge_values([FoundryValues(token.uuid, token.values, token.defaults) for token in tokens])
    world.links.save_links()
    return response


def handle_creation_request(sync: SyncCoordinator, request: ActorCreationRequest) -> Done:
    """Have `sync` create a Foundry actor for the character of `request`, unless it has one. Return the response.

    Raises:
        CommandRefusedError: If the character does not exist.
    """
    actor = _require_character(sync.world, request.character)
    if not sync.world.has_actor(actor.id):
        sync.actor_sync.request_actor(actor.id)
        sync.world.links.save_links()
    return Done(request.id)


def _require_character(world: FoundryWorld, id: str) -> Actor:
    if not isinstance(actor := world.campaign.state.entities.get(id), Actor):
        raise CommandRefusedError(ErrorCode.UNKNOWN, "That character is no longer in the campaign.")
    return actor


def _build_prefill(sync: SyncCoordinator, candidate: Candidate) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    # If the actor's data is invalid, the GM fills in the form.
    with suppress(CommandRefusedError):
        campaign = sync.world.campaign
        data, _ = prepare_actor(campaign.game, campaign.state.settings.house, candidate.data)
        fields = extract_creation_fields(campaign.game, data, sync.value_sync.mirror.actor)
    # Other systems may have a single actor type, so an actor that no player owns starts as an NPC.
    is_pc = candidate.data.get("type") == "character" if sync.client.system == GLOAMING_SYSTEM else candidate.played
    return fields | {"name": candidate.name, "npc": not is_pc}
