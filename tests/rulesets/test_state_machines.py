"""Invariants that hold in every game after any sequence of commands."""

import msgspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.state import State
from gloaming.engine.verb import Query
from gloaming.engine.views import build_actor_view, build_table_view
from gloaming.errors import CommandRefusedError
from gloaming.protocol.messages import Refused
from gloaming.rulesets import list_game_names, load_game
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines, list_templates, load_templates


class CampaignStateMachine(RuleBasedStateMachine):
    """Runs random commands in one game, and checks the invariants after each."""

    def __init__(self, game):
        super().__init__()
        self.in_memory_campaign = InMemoryCampaign(game, *list_setup_lines(game))

    @rule(data=st.data())
    def run_command(self, data):
        """Run a command drawn from `data`, and assert that refusal, undo, dry run and redo give the expected state."""
        in_memory_campaign, entities_before = self.in_memory_campaign, self.in_memory_campaign.get_entities()
        line = generate_line(in_memory_campaign.game.name, lambda choices: data.draw(st.sampled_from(choices)))
        try:
            envelope = in_memory_campaign.parse_line(line)
        except CommandRefusedError as error:
            assert error.code == "out-of-range", error.message
            return
        response = in_memory_campaign.send_envelope(envelope)
        if isinstance(response, Refused) or response.entry is None:
            assert in_memory_campaign.get_entities() == entities_before
            return
        entities_after = in_memory_campaign.get_entities()
        assert all(event.rule in in_memory_campaign.game.rules for event in response.events if hasattr(event, "rule"))

        in_memory_campaign.run_line("undo")
        assert in_memory_campaign.get_entities() == entities_before

        faces = tuple(
            face for _, face in in_memory_campaign.campaign.journal.get_original_entry(response.entry).inputs.dice
        )
        dry_run_response = in_memory_campaign.send_envelope(replace(envelope, dry_run=True, dice=faces or None))
        assert in_memory_campaign.get_entities() == entities_before
        assert extract_summary_text(dry_run_response.story) == extract_summary_text(response.story)

        in_memory_campaign.run_line("redo")
        assert in_memory_campaign.get_entities() == entities_after

    @invariant()
    def assert_state_is_valid(self):
        """Assert that the state equals the journal's, is valid for the game, and survives a JSON round trip."""
        campaign = self.in_memory_campaign.campaign
        stored = State(campaign.journal.load_entities())
        assert (stored.entities, stored.index) == (campaign.state.entities, campaign.state.index)
        with campaign.open_view(GM) as play:
            for actor in play.actors():
                assert all(0 <= meter.value <= meter.max for meter in actor.meters.values())
                assert play.game.problems(play, actor) == []
            load_templates(play.game.name).assert_invariants(play)
        for entity in campaign.state.entities.values():
            assert (
                entity.id == ":settings"
                or msgspec.json.decode(msgspec.json.encode(entity), type=type(entity)) == entity
            )

    @invariant()
    def assert_unrevealed_npcs_are_hidden(self):
        """Assert that no public view contains the id of an unrevealed NPC."""
        with self.in_memory_campaign.campaign.open_view(GM) as play:
            unrevealed_ids = [actor.id for actor in play.actors() if not actor.seen]
            assert all(build_actor_view(play, actor) for actor in play.actors())
        with self.in_memory_campaign.campaign.open_view(PUBLIC_AUDIENCE) as play:
            public_json = msgspec.json.encode(
                [build_table_view(play), [build_actor_view(play, actor) for actor in play.actors()]]
            )
        assert not [actor_id for actor_id in unrevealed_ids if actor_id.encode() in public_json]


def extract_summary_text(summary):
    """Return the contents of `summary` without ids, which differ between a dry run and the committed command."""
    return summary.headline, [(line.name, line.parts, line.rolls) for line in summary.lines]


@pytest.mark.parametrize("game", list_game_names())
def test_random_command_sequences_preserve_invariants(game):
    run_state_machine_as_test(
        lambda: CampaignStateMachine(game), settings=settings(max_examples=30, stateful_step_count=40)
    )


@pytest.mark.parametrize("game", list_game_names())
def test_command_templates_cover_every_verb(game):
    lines = [*list_templates(game), *list_setup_lines(game)]
    verbs = load_game(game).verbs.items()
    expected_tags = [tag for tag, verb in verbs if not verb.usage.internal and not issubclass(verb, Query)]
    assert [tag for tag in expected_tags if not any(f"{line} ".startswith(f"{tag} ") for line in lines)] == []
