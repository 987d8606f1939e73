"""The public in-memory campaign, extended with other principals and with assertions."""

import tomllib
from contextlib import nullcontext

import msgspec
import pytest

from gloaming import testing
from gloaming.client.base_client import build_request, unwrap_response
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.execution.settings_update import diff_settings, read_settings
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from tests.support.campaign_harness import CampaignHarness


class InMemoryCampaign(CampaignHarness, testing.InMemoryCampaign):
    """A campaign of `game` in which the GM has run `lines`. Its dice are determined by `seed`."""

    def __init__(self, game, *lines, seed=0, settings=None):
        super().__init__(game, seed=seed, settings=settings)
        for line in lines:
            self.run_line(line)

    def open_campaign(self):
        """Return a context manager that yields the `Campaign`, which is always open."""
        return nullcontext(self.campaign)

    def send_envelope(self, envelope, principal=GM):
        """Send `envelope` as `principal`, and return the response, whether it is `Done` or `Refused`."""
        return self.request_handler.handle_request(build_request(envelope), principal)

    def run_line(self, line, principal=GM):
        """Send `line` as `principal`, and return the response, or raise its error with `line` as a note."""
        try:
            return unwrap_response(self.send_envelope(self.parse_line(line), principal))
        except GloamingError as error:
            error.add_note(f"Command line: {line}")
            raise

    def run_refused(self, line, principal=GM):
        """Assert that `line` from `principal` raises an error and changes no entity. Return the error."""
        expected_entities = self.get_entities()
        with pytest.raises(GloamingError) as raised:
            self.run_line(line, principal)
        assert self.get_entities() == expected_entities
        return raised.value

    def apply_settings(self, text, *, keep_current=False):
        """Replace the settings with the TOML `text`, or if `keep_current` only the top-level keys that it has."""
        current = self.campaign.state.settings
        base = msgspec.to_builtins(current) if keep_current else {"rules": self.game.name}
        edits = diff_settings(current, read_settings(self.game, base | tomllib.loads(text)))
        self.campaign.execute_command(CommandEnvelope(command={"type": "configure", "edits": edits}), GM)

    def get_actor_id(self, name):
        """Return the id of the actor called `name`."""
        return self.campaign.state.list_ids(f"name:{normalize_name(name)}")[0]

    def create_player(self, *names):
        """Return a player principal who owns the actors called `names`."""
        return Principal("player", "Alice", owns=tuple(map(self.get_actor_id, names)))
