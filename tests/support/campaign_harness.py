"""The methods that the in-memory and on-disk test harnesses add to the public clients."""

from abc import abstractmethod

from gloaming.client.base_client import BaseClient
from gloaming.engine.command_line.parser import parse_line
from gloaming.engine.values import format_value
from gloaming.workspace.registry import get_campaign_verbs


class CampaignHarness(BaseClient):
    """A client whose tests can also inspect its `Campaign`."""

    @abstractmethod
    def open_campaign(self):
        """Return a context manager that yields the `Campaign`."""

    def parse_line(self, line):
        """Return the envelope of the command line `line`."""
        return parse_line(get_campaign_verbs(self.game), line)

    def get_field(self, who, field):
        """Return `field` of each subject that `who` selects, formatted as `gloam get` does and joined with commas."""
        return ",".join(map(format_value, self.run_line(f'get "{who}" {field}').value.values()))

    def get_entities(self):
        """Return a snapshot of the state's entities, by id."""
        with self.open_campaign() as campaign:
            return dict(campaign.state.entities)
