"""The daemon's model of the paired world: its actors, their links, and its users as principals."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from gloaming.campaign.campaign import Campaign
from gloaming.engine import limits
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.rows import Actor
from gloaming.engine.verb import CommandEnvelope
from gloaming.foundry.links import LinkStore
from gloaming.foundry.merge_base import BaseSigner
from gloaming.protocol.foundry_messages import ActorDocument, User
from gloaming.storage.journal.changes import AFTER, list_exclusive_entities
from gloaming.storage.journal.entries import Entry

#: For automatic changes, which a bare `undo` skips.
FOUNDRY_PRINCIPAL = Principal("foundry", "Foundry", gm=True, secrets=True, person=False)
#: For changes that an unknown user made in Foundry while it was disconnected.
UNKNOWN_GM_PRINCIPAL = Principal("foundry", "Foundry", gm=True, secrets=True)


class FoundryWorld:
    """The Foundry world that `campaign` is paired with."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.links = LinkStore(campaign.journal)
        self.signer = BaseSigner(campaign.journal)
        #: Every actor in the world, by UUID, as the lease holder last reported it.
        self.documents: dict[str, ActorDocument] = {}

    def get_character(self, uuid: str) -> Actor | None:
        """Return the character that is linked to the actor `uuid`, if there is one."""
        entity = self.campaign.state.entities.get(self.links.character_ids.get(uuid, ""))
        return entity if isinstance(entity, Actor) else None

    def list_character_ids(self, uuids: Iterable[str]) -> list[str]:
        """Return the ids of the characters that are linked to `uuids`, in order and without duplicates."""
        return list(dict.fromkeys(actor.id for uuid in uuids if (actor := self.get_character(uuid))))

    def has_actor(self, character_id: str) -> bool:
        """Return whether `character_id` has a Foundry actor, or one has been requested."""
        link = self.links.by_character.get(character_id)
        return link is not None and (link.awaited or link.uuid in self.documents)

    def build_principal(self, user: User, *, secrets: bool) -> Principal:
        """Return the principal of `user`, who sees secrets only as a GM and with `secrets`.

        Its key does not depend on the tab, so a request that is resent through another tab is applied once.
        """
        owns = () if user.gm else tuple(self.list_character_ids(user.owns))
        name = user.name[: limits.NAME_LENGTH] or user.id
        return Principal(f"foundry:{user.id}", name, gm=user.gm, secrets=secrets and user.gm, owns=owns)

    def execute_verb(self, principal: Principal, verb: str, **fields: Any) -> Entry | None:
        """Execute `verb` with the arguments `fields` as `principal`. Return its entry, or None if nothing changed.

        Raises:
            CommandRefusedError: If the rules refuse the command.
            StorageError: If the journal cannot be written.
        """
        return self.campaign.execute_command(CommandEnvelope(command={"type": verb, **fields}), principal).entry


def list_new_actors(entry: Entry) -> list[Actor]:
    """Return the actors that `entry` created."""
    return [entity for entity in list_exclusive_entities(entry.changes, AFTER) if isinstance(entity, Actor)]


def strip_number(name: str) -> str:
    """Return `name` without a suffix such as that of "Goblin 2", or of Foundry's own "Goblin (2)"."""
    return re.sub(r" (\d+|\(\d+\))$", "", name)


def derive_document_id(seed: str) -> str:
    """Return a Foundry document id that depends only on `seed`, so that a repeated creation is idempotent."""
    return sha256(seed.encode()).hexdigest()[:16]
