"""The outbox: the notifications and macros that committed entries have yet to deliver.

Its rows are metadata of this clone's journal, stored in the same commit as their entry. They are not in history/.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from gloaming.storage.journal.metadata import MetadataStore

type DeliveryKind = Literal["notify", "macro"]


class Delivery(Struct, frozen=True, omit_defaults=True):
    """One notification for the destination named `target`, or one run of the macro named `target`."""

    kind: DeliveryKind
    #: Unique, and increasing with time.
    id: str
    target: str
    trigger: str
    #: The stable id of the entry in which the trigger fired, its number then, and its Unix time.
    entry_id: str
    entry_number: int
    created_at: float
    text: str = ""
    failure_count: int = 0
    #: The Unix time of the latest failed attempt, and its reason.
    failed_at: float = 0
    error: str = ""


class Outbox:
    """The pending deliveries in `metadata`. Every method raises StorageError if the database cannot be used."""

    def __init__(self, metadata: MetadataStore) -> None:
        self._metadata = metadata

    def list_deliveries(self, kind: DeliveryKind) -> list[Delivery]:
        """Return the deliveries of `kind`, oldest first."""
        deliveries = self._metadata.list_values(f"outbox:{kind}:", Delivery)
        return [deliveries[id] for id in sorted(deliveries)]

    def store_delivery(self, delivery: Delivery) -> None:
        """Insert or replace `delivery`."""
        self._metadata.set_value(_format_key(delivery), delivery)

    def delete_deliveries(self, deliveries: Iterable[Delivery]) -> None:
        """Delete each of `deliveries` that exists."""
        for delivery in deliveries:
            self._metadata.delete_value(_format_key(delivery))

    def clear_deliveries(self) -> None:
        """Delete every delivery."""
        self.delete_deliveries([*self.list_deliveries("notify"), *self.list_deliveries("macro")])


def _format_key(delivery: Delivery) -> str:
    return f"outbox:{delivery.kind}:{delivery.id}"
