"""The macros of triggers. Each stays in the outbox until a lease holder reports that it has started it."""

from collections import Counter
from collections.abc import Mapping

from gloaming.campaign.campaign import Campaign
from gloaming.campaign.deliveries import is_withdrawn
from gloaming.engine import limits
from gloaming.foundry.pairing import read_binding
from gloaming.protocol.foundry_messages import MacroRun
from gloaming.storage.journal.outbox import Delivery

_WARNING_PREFIX = "macro "
_UNPAIRED_WARNING_KEY = f"{_WARNING_PREFIX}unpaired"


def clear_macro_warnings(campaign: Campaign) -> None:
    """Remove the warnings of `campaign` about macros that did not run."""
    for key in [key for key in campaign.warnings if key.startswith(_WARNING_PREFIX)]:
        del campaign.warnings[key]


def prune_macros(campaign: Campaign) -> None:
    """Delete all but the latest `limits.DELIVERIES` waiting runs of each trigger's macro in `campaign`.

    If no world is paired, delete all and warn, so that a world which is paired later does not run old ones.

    Raises:
        StorageError: If the journal cannot be used.
    """
    journal, counts, surplus = campaign.journal, Counter[str](), []
    max_count = limits.DELIVERIES if read_binding(journal.metadata).world else 0
    for delivery in reversed(journal.outbox.list_deliveries("macro")):
        counts[delivery.trigger] += 1
        if counts[delivery.trigger] > max_count:
            surplus.append(delivery)
    if surplus:
        if not max_count:
            warning = f"The macro {surplus[0].target!r} did not run: no Foundry world is paired. See `gloam pair`."
            campaign.warnings[_UNPAIRED_WARNING_KEY] = warning
        with journal.open_transaction():
            journal.outbox.delete_deliveries(surplus)


class MacroSync:
    """The macros of `campaign` that one lease holder is sent."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        #: The runs that the tab has yet to report, by id. Each sync repeats them, and the tab runs an id once.
        self._sent: dict[str, Delivery] = {}
        campaign.warnings.pop(_UNPAIRED_WARNING_KEY, None)

    def list_runs(self) -> tuple[MacroRun, ...]:
        """Return the waiting runs, oldest first, and delete withdrawn ones. Raises StorageError as the journal does."""
        journal = self._campaign.journal
        deliveries = journal.outbox.list_deliveries("macro")
        withdrawn = [delivery for delivery in deliveries if is_withdrawn(journal, delivery)]
        journal.outbox.delete_deliveries(withdrawn)
        waiting = {delivery.id: delivery for delivery in deliveries if delivery not in withdrawn}
        self._sent |= waiting
        return tuple(MacroRun(delivery.id, delivery.target) for delivery in waiting.values())

    def acknowledge_runs(self, problems: Mapping[str, str]) -> None:
        """Delete the runs whose ids are the keys of `problems`. A value says why the run was refused, or is "".

        Raises:
            StorageError: If the journal cannot be written.
        """
        if not (deliveries := [self._sent[id] for id in problems if id in self._sent]):
            return
        journal, warnings = self._campaign.journal, self._campaign.warnings
        with journal.open_transaction():
            journal.outbox.delete_deliveries(deliveries)
        for delivery in deliveries:
            del self._sent[delivery.id]
            warnings.pop(key := f"{_WARNING_PREFIX}of {delivery.trigger}", None)
            if problem := problems[delivery.id]:
                warnings[key] = f"[{delivery.entry_number}] Trigger {delivery.trigger}: {problem}"
