"""Reporting, in the response of the command that caused it, a delivery that has nowhere to go."""

from contextlib import suppress

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.settings import Settings
from gloaming.errors import StorageError
from gloaming.foundry.macros import clear_macro_warnings, prune_macros
from gloaming.notifications.status import update_notification_warnings
from gloaming.storage.paths import CampaignPaths


def monitor_outbox(campaign: Campaign, paths: CampaignPaths) -> None:
    """Keep the warnings of `campaign`, at `paths`, in agreement with its outbox from now on."""

    def handle_commit(commit: Commit) -> None:
        if Settings.id in commit.new:
            clear_macro_warnings(campaign)
        if not commit.deliveries:
            return
        kinds = {delivery.kind for delivery in commit.deliveries}
        if "notify" in kinds:
            update_notification_warnings(campaign, paths)
        if "macro" in kinds:
            # The next firing prunes them again.
            with suppress(StorageError):
                prune_macros(campaign)

    update_notification_warnings(campaign, paths)
    campaign.listeners.append(handle_commit)
