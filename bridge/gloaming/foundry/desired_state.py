"""The desired state of a Foundry actor. Every client receives it, so it is built from the public view alone."""

from collections.abc import Sequence
from typing import Any

import msgspec

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.views import ActorView, build_actor_view
from gloaming.foundry.value_sync import ValueSync
from gloaming.foundry.world import strip_number
from gloaming.protocol.foundry_messages import ActorDocument, DesiredActorState

_PC_TYPES = ("character", "pc")
_NPC_TYPES = ("adversary", "npc", *_PC_TYPES)

_encode = msgspec.json.Encoder().encode


def build_desired_state(
    play: Play, value_sync: ValueSync, uuid: str, views: dict[str, ActorView], types: Sequence[str]
) -> DesiredActorState:
    """Return what the Foundry actor `uuid` should hold.

    Args:
        play: The public view of the campaign.
        value_sync: The source of mirrored values and merge bases.
        uuid: The actor, which may be unlinked.
        views: The actor views that are already built, by character id.
        types: The actor types of the world's system.
    """
    world = value_sync.world
    values = value_sync.get_writable_values(uuid)
    if (actor := world.get_character(uuid)) is None:
        return DesiredActorState(uuid)
    # Copies of an actor keep its flags, so the flag names its actor.
    flag: dict[str, object] = {
        "uuid": uuid,
        "id": actor.id,
        "view": views.get(actor.id) or build_actor_view(play, actor),
    }
    mirror = value_sync.mirror
    if mirrored := [*(mirror.actor.values() if mirror.covers_actor(actor) else ()), *mirror.table.values()]:
        flag["mirrored"] = mirrored
    if written := values | value_sync.get_conflict_bases(uuid):
        flag |= {"written": written, "signature": world.signer.sign_base(uuid, actor.id, written)}
    conditions = tuple(actor.conditions)
    return DesiredActorState(
        uuid,
        _encode(flag).decode(),
        values,
        conditions if actor.seen else (),
        () if actor.seen else conditions,
        _build_creation_data(actor, uuid, types) if world.links.by_character[actor.id].awaited else None,
        _get_public_name(actor, world.documents.get(uuid)),
    )


def _get_public_name(actor: Actor, document: ActorDocument | None) -> str:
    """Return the name of `actor`, or "" if it is unseen and `document` does not already have it, numbers aside."""
    if actor.seen or (document and strip_number(document.name) == strip_number(actor.name)):
        return actor.name
    return ""


def _build_creation_data(actor: Actor, uuid: str, types: Sequence[str]) -> dict[str, Any]:
    supported_types = (name for name in (_NPC_TYPES if actor.npc else _PC_TYPES) if name in types)
    return {
        "_id": uuid.removeprefix("Actor."),
        "name": actor.name,
        "type": next(supported_types, types[0] if types else "base"),
        "prototypeToken": {"actorLink": not actor.npc},
    }
