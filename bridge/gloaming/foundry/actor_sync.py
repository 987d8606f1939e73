"""Sync of which actors exist: Foundry actors for new PCs, and characters for new tokens and duplicates."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

from gloaming.engine.rows import Actor
from gloaming.engine.text.name_matching import normalize_name
from gloaming.errors import CommandRefusedError
from gloaming.foundry.links import Link
from gloaming.foundry.token_characters import TokenCharacters
from gloaming.foundry.world import FOUNDRY_PRINCIPAL, FoundryWorld, derive_document_id, list_new_actors, strip_number
from gloaming.protocol.foundry_messages import ActorDelta, ActorDocument


class ActorSync:
    """Keeps the characters and links of `world` consistent with its Foundry actors.

    Its methods raise StorageError if the journal cannot be written.
    """

    def __init__(self, world: FoundryWorld) -> None:
        self._world = world
        self._links = world.links
        self._tokens = TokenCharacters(world)
        #: The PCs that get no new actor, since an unlinked actor has their name and the GM may enrol it.
        self._name_match_ids: set[str] = set()

    def apply_snapshot(self, documents: list[ActorDocument], *, is_new_world: bool) -> None:
        """Take `documents` as all of the world's actors. With `is_new_world`, links to other actors are dropped."""
        self._world.documents = {document.uuid: document for document in documents}
        if is_new_world:
            self._links.retain_links(self._world.documents)
        self._name_match_ids.clear()
        self._tokens.remove_orphans()
        self._add_documents(documents, is_trusted=False)
        self._links.save_links()

    def apply_delta(self, delta: ActorDelta) -> None:
        """Add and remove the characters for the actors that `delta` reports as created and deleted."""
        documents, user = self._world.documents, delta.user
        new_documents = [document for document in delta.documents if document.uuid not in documents]
        deleted_uuids = [uuid for uuid in delta.gone if documents.pop(uuid, None)]
        documents |= {document.uuid: document for document in delta.documents}
        principal = self._world.build_principal(user, secrets=True) if user.gm else FOUNDRY_PRINCIPAL
        self._tokens.remove_characters(deleted_uuids, principal)
        self._add_documents(new_documents, is_trusted=user.gm)
        self._links.save_links()

    def add_token_characters(self, base_uuid: str) -> list[ActorDocument]:
        """Add a character for each token of the actor `base_uuid` that has none yet, and return those tokens."""
        tokens = [document for document in self._world.documents.values() if document.base == base_uuid]
        new_tokens = [token for token in tokens if not self._world.get_character(token.uuid)]
        self._add_documents(tokens, is_trusted=False)
        return new_tokens

    def request_missing_actors(self, character_ids: Iterable[str]) -> None:
        """Request a Foundry actor for each of `character_ids` that is a PC and has never had one."""
        world, links = self._world, self._links
        unlinked_ids = (id for id in character_ids if id not in links.by_character and id not in self._name_match_ids)
        entities = map(world.campaign.state.entities.get, unlinked_ids)
        if pcs := [entity for entity in entities if isinstance(entity, Actor) and not entity.npc]:
            unlinked_names = {
                normalize_name(document.name)
                for document in world.documents.values()
                if not world.get_character(document.uuid)
            }
            for pc in pcs:
                if normalize_name(pc.name) in unlinked_names:
                    self._name_match_ids.add(pc.id)
                else:
                    self.request_actor(pc.id)
            links.save_links()

    def request_actor(self, character_id: str) -> None:
        """Link `character_id` to a new UUID, whose actor the next sync creates."""
        seed = f"{character_id} {self._world.campaign.journal.latest_number} {len(self._world.documents)}"
        self._links.set_link(character_id, Link(f"Actor.{derive_document_id(seed)}", awaited=True))

    def _add_documents(self, documents: list[ActorDocument], *, is_trusted: bool) -> None:
        copies: list[tuple[str, str, bool, str]] = []
        linked_ids = []
        for document in documents:
            if character_id := self._links.character_ids.get(document.uuid):
                linked_ids.append(character_id)
                self._links.by_character[character_id].awaited = False
                self._links.dirty_uuids.add(document.uuid)
            elif original := self._find_original(document, is_trusted=is_trusted):
                name = self._choose_token_name(document, original) if document.base else document.name
                copies.append((original.id, name, bool(document.base), document.uuid))
        self._tokens.restore_characters(linked_ids)
        for (id, name, is_token), group in groupby(sorted(copies, key=lambda copy: copy[:3]), lambda copy: copy[:3]):
            add_copies = self._tokens.add_characters if is_token else self._add_duplicates
            # A copy that the rules refuse stays unlinked. Enrolling it manually shows the reason.
            with suppress(CommandRefusedError):
                add_copies(id, name, [uuid for *_, uuid in group])

    def _choose_token_name(self, document: ActorDocument, original: Actor) -> str:
        """Return the token's own name if it has one, and otherwise that of the character that it starts from."""
        base_document, own_name = self._world.documents.get(document.base), strip_number(document.name)
        if base_document and own_name != strip_number(base_document.name):
            return own_name
        return (self._world.get_character(document.base) or original).name

    def _find_original(self, document: ActorDocument, *, is_trusted: bool) -> Actor | None:
        """Return the character that `document` is a copy of. An owner can forge a flag, so it needs `is_trusted`."""
        if document.uuid in self._links.declined_uuids:
            return None
        flagged_character = self._world.get_character(document.flagged) if is_trusted else None
        original = flagged_character or self._world.get_character(document.base)
        # A PC's unlinked token is usually a mistake, and a copy of the PC would join every `rest party`.
        return original if original and (original.npc or not document.base) else None

    def _add_duplicates(self, original_id: str, name: str, uuids: list[str]) -> None:
        entry = self._world.execute_verb(
            FOUNDRY_PRINCIPAL, "new", name=name, like=f"id:{original_id}", count=len(uuids)
        )
        for uuid, actor in zip(uuids, list_new_actors(entry) if entry else (), strict=True):
            self._links.set_link(actor.id, Link(uuid))
