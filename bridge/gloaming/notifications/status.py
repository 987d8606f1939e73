"""What the GM is told about the outbox."""

from contextlib import suppress

from gloaming.campaign.campaign import Campaign
from gloaming.engine.values import format_count
from gloaming.errors import StorageError
from gloaming.notifications.destinations import read_destinations
from gloaming.storage.journal.outbox import Delivery
from gloaming.storage.paths import CampaignPaths

_WARNING_PREFIX = "notify "


def update_notification_warnings(campaign: Campaign, paths: CampaignPaths) -> None:
    """Give `campaign`, at `paths`, a warning for each destination that is missing or has failed, and no other."""
    warnings, groups = {}, dict[str, list[Delivery]]()
    # The next command reports a journal that cannot be read.
    with suppress(StorageError):
        for delivery in campaign.journal.outbox.list_deliveries("notify"):
            groups.setdefault(delivery.target, []).append(delivery)
    try:
        urls = read_destinations(paths) if groups else {}
    except StorageError as error:
        warnings[_WARNING_PREFIX], groups, urls = error.message, {}, {}
    for name, deliveries in groups.items():
        subject = f"{format_count(len(deliveries), 'notification waits', 'notifications wait')} for {name!r}"
        if name not in urls:
            reason = "this machine has no such destination. `gloam notify add NAME URL` registers it"
            warnings[_WARNING_PREFIX + name] = f"{subject}: {reason}."
        elif deliveries[0].error:
            reason = f"{deliveries[0].error}. It is retried for a day, and `gloam notify test {name}` tries the URL"
            warnings[_WARNING_PREFIX + name] = f"{subject}: {reason}."
    for key in [key for key in campaign.warnings if key.startswith(_WARNING_PREFIX)]:
        del campaign.warnings[key]
    campaign.warnings |= warnings
