"""The links between Foundry actors and characters. They are not game state, so undo does not change them."""

from collections.abc import Container

from msgspec import Struct

from gloaming.storage.journal.journal import Journal

_LINKS_KEY = "foundry.links"
_DECLINED_KEY = "foundry.declined"


class Link(Struct, omit_defaults=True):
    """The Foundry actor of one character."""

    #: Empty once the GM has unlinked the character, which then gets a new actor only on request.
    uuid: str = ""
    #: Whether the actor has yet to be created.
    awaited: bool = False
    #: Whether the character was created for a token, and so is removed with it.
    token: bool = False
    #: The entry that removed the character when that token was deleted.
    retired: int = 0


class LinkStore:
    """The links in `journal`. A link outlives its actor and character, since a backup or undo can restore either."""

    def __init__(self, journal: Journal) -> None:
        self._metadata = journal.metadata
        self.by_character = journal.metadata.get_value(_LINKS_KEY, dict[str, Link]) or {}
        self.character_ids = {link.uuid: id for id, link in self.by_character.items() if link.uuid}
        #: The actors that the GM unlinked, which are enrolled again only on request.
        self.declined_uuids = journal.metadata.get_value(_DECLINED_KEY, set[str]) or set()
        #: The actors that the next sync must write.
        self.dirty_uuids: set[str] = set()

    def set_link(self, character_id: str, link: Link) -> None:
        """Give `character_id` the `link`, in place of any link that it or the actor had."""
        self.remove_link(link.uuid)
        if previous_link := self.by_character.get(character_id):
            self.remove_link(previous_link.uuid)
        self.by_character[character_id] = link
        self.character_ids[link.uuid] = character_id
        self.dirty_uuids.add(link.uuid)

    def remove_link(self, uuid: str) -> None:
        """Unlink the actor `uuid`, if it is linked."""
        if character_id := self.character_ids.pop(uuid, None):
            self.by_character[character_id] = Link()
            self.dirty_uuids.add(uuid)

    def decline_actor(self, uuid: str) -> None:
        """Unlink the actor `uuid`, and exclude it from automatic enrolment."""
        self.remove_link(uuid)
        self.declined_uuids.add(uuid)
        self._metadata.set_value(_DECLINED_KEY, self.declined_uuids)

    def retain_links(self, uuids: Container[str]) -> None:
        """Delete every link whose actor is not among `uuids`."""
        self.by_character = {id: link for id, link in self.by_character.items() if link.uuid in uuids}
        self.character_ids = {link.uuid: id for id, link in self.by_character.items()}

    def save_links(self) -> None:
        """Store the links.

        Raises:
            StorageError: If the journal cannot be written.
        """
        self._metadata.set_value(_LINKS_KEY, self.by_character)
