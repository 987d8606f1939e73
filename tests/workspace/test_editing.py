"""A random edit anywhere in a file is applied or refused, and never breaks a view or a later command."""

from random import Random

import pytest
from msgspec import UNSET

from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.rows import TableState
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.views import build_actor_view, build_table_view
from gloaming.errors import GloamingError
from gloaming.rulesets import list_game_names
from gloaming.workspace.documents.model import build_document
from gloaming.workspace.documents.validation import find_rule_issues
from gloaming.workspace.sync.merge import build_merge_tree
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines


def iterate_descendants(value, path=()):
    """Yield the key path and the value of every descendant of `value`, with `path` as the prefix."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield (*path, key), child
            yield from iterate_descendants(child, (*path, key))


def list_mutations(value):
    """Return replacements for `value` that a user might type by mistake. UNSET deletes it."""
    if isinstance(value, bool):
        return [UNSET, not value]
    if isinstance(value, int):
        return [UNSET, 0, -1, value + 1, 10**6, 10**30]
    if isinstance(value, list):
        return [UNSET, [], value[1:], value * 2]
    return [UNSET, "", "nonsense", 1]


@pytest.mark.parametrize("game", list_game_names())
def test_no_edit_crashes_a_view_or_a_later_command(game):
    random = Random(0)
    for _ in range(8):
        harness = InMemoryCampaign(game, *list_setup_lines(game))
        campaign = harness.campaign
        for _ in range(25):
            entity_id = random.choice([TableState.id, *campaign.state.list_ids("all")])
            path, value = random.choice(
                list(iterate_descendants(build_merge_tree(harness.game, build_document(campaign.state, entity_id))))
            )
            mutation = random.choice(list_mutations(value))
            change = {"path": path} if mutation is UNSET else {"path": path, "value": mutation}
            harness.send_envelope(CommandEnvelope(command={"type": "edit", "id": entity_id, "changes": [change]}))
            for principal in (GM, PUBLIC_AUDIENCE):
                with campaign.open_view(principal) as play:
                    build_table_view(play)
                    for actor in play.actors():
                        build_actor_view(play, actor)
                        assert find_rule_issues(play, actor.id) == []
            try:
                harness.send_envelope(harness.parse_line(generate_line(game, random.choice)))
            except GloamingError as error:
                assert error.code == "out-of-range"
