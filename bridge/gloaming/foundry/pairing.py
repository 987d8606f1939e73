"""Binding Foundry tokens to one world, and each token to the origin from which it is first used."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.journal import Journal
from gloaming.storage.journal.metadata import MetadataStore

_KEY = "foundry.binding"


class Binding(Struct):
    """The world that a campaign is paired with, and the origin of each token."""

    grant: str = ""
    origin: str = ""
    world: str = ""
    #: False until the world's first snapshot has been applied, and its date adopted.
    settled: bool = False
    #: The latest entry that the lease holder has acknowledged, and so the latest whose chat card is known to be posted.
    posted: int = 0
    #: The origin of each further token, by grant id.
    added: dict[str, str] = {}
    #: Whether the previous binding was settled, and to a world of the same id at another origin.
    moved: bool = False

    def get_origins(self) -> dict[str, str]:
        """Return the origin of every bound token, by grant id."""
        return {self.grant: self.origin} | self.added


def read_binding(metadata: MetadataStore) -> Binding:
    """Return the binding in `metadata`. Its `world` is empty if no world has been paired."""
    return metadata.get_value(_KEY, Binding) or Binding()


def reset_binding_after_restore(metadata: MetadataStore, backup_world: str) -> None:
    """Make a restored campaign adopt the world's date, if its backup was bound to another `backup_world` or to none."""
    binding = read_binding(metadata)
    if binding.world and binding.world != backup_world:
        metadata.set_value(_KEY, replace(binding, settled=False, moved=False))


class Pairing:
    """The binding that is stored in `journal`."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.binding = read_binding(journal.metadata)

    def is_bound(self, valid_grant_ids: Collection[str]) -> bool:
        """Return whether any of `valid_grant_ids` is bound to the world."""
        return not self.binding.get_origins().keys().isdisjoint(valid_grant_ids)

    def bind_token(self, grant_id: str, valid_grant_ids: Collection[str], origin: str, world: str) -> None:
        """Bind the token `grant_id` to `origin` and `world` on its first use, and check both on every later use.

        The campaign can move to another world only when no bound token is among `valid_grant_ids`.

        Raises:
            CommandRefusedError: If the campaign is bound to another world, or the token to another origin.
        """
        binding = self.binding
        bound_origin = binding.get_origins().get(grant_id)
        if not self.is_bound(valid_grant_ids):
            if binding.world == world and origin in binding.get_origins().values():
                self.binding = Binding(grant_id, origin, world, binding.settled, binding.posted)
            else:
                is_moved = binding.settled and binding.world == world
                self.binding = Binding(grant_id, origin, world, posted=self.journal.latest_number, moved=is_moved)
            self.save_binding()
        elif binding.world != world or bound_origin not in (None, origin):
            raise CommandRefusedError(
                ErrorCode.WRONG_WORLD,
                f"This campaign is paired with the world {binding.world} at {bound_origin or binding.origin}, and this "
                f"is {world} at {origin}. To move it here, run `gloam pair` and paste the new string.",
            )
        elif bound_origin is None:
            binding.added[grant_id] = origin
            self.save_binding()

    def save_binding(self) -> None:
        """Store the binding.

        Raises:
            StorageError: If the journal cannot be written.
        """
        self.journal.metadata.set_value(_KEY, self.binding)
