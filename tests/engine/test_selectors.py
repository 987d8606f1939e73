"""Selector syntax, name matching, and the visibility of NPCs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Done
from tests.support.in_memory_campaign import InMemoryCampaign

SETUP_LINES = (
    'new "Ana Reyes" --group mill',
    "new Anatole --group Mill",
    'new "Bo, the Younger"',
    "new Bo",
    'new "Zoë Müller"',
    "new Goblin --npc --count 2",
    "apply zoë hexed --custom",
)


@pytest.fixture(scope="module")
def harness():
    """A Hexenstein campaign after SETUP_LINES, which tests must not modify."""
    return InMemoryCampaign("hexenstein", *SETUP_LINES)


@pytest.mark.parametrize(
    ("selector", "expected_names"),
    [
        ("ANA", ["Ana Reyes"]),
        ("rey", ["Ana Reyes"]),
        ("anat", ["Anatole"]),
        ("bo", ["Bo"]),
        ("bo, the younger", ["Bo, the Younger"]),
        ("Bo,the Younger", ["Bo", "Bo, the Younger"]),
        ("anatole,Bo, the Younger,bo", ["Anatole", "Bo, the Younger", "Bo"]),
        ("zoe\u0308", ["Zoë Müller"]),
        ("goblin", ["Goblin"]),
        ("npcs", ["Goblin", "Goblin 2"]),
        ("group:MILL", ["Ana Reyes", "Anatole"]),
        ("has:hex", ["Zoë Müller"]),
        ("party,not:group:mill,not:Bo, the Younger", ["Bo", "Zoë Müller"]),
        ("bo,bo", ["Bo"]),
        ("has:dead", []),
    ],
)
def test_selector_matches_expected_actors(harness, selector, expected_names):
    assert harness.run_line(f'who "{selector}"').value == expected_names


@pytest.mark.parametrize(
    ("selector", "expected_message"),
    [
        ("an", "could be Ana Reyes or Anatole"),
        ("anatloe", "Did you mean Anatole"),
        ("bo,nobody", "no character called 'nobody'"),
        ("not:bo", "party,not:bo"),
        ("bo,", "blank"),
        ("has:wounded", "no condition called 'wounded'"),
        ("selected", "no Foundry tab"),
    ],
)
def test_invalid_selector_refuses_the_whole_command(harness, selector, expected_message):
    assert expected_message in harness.run_refused(f'combat "{selector}" on').message


def test_empty_selection_creates_no_entry(harness):
    harness.run_line("group all mill --remove")
    done = harness.run_line("rest group:mil long")
    assert (done.entry, done.story.headline) == (None, "Nobody is in the group 'mill'. Nothing to do.")


@pytest.mark.parametrize("name", ["party", "ALL", "table", "group:x", "not:you", " ", "bell\a"])
def test_reserved_or_invalid_actor_name_is_refused(harness, name):
    assert harness.run_refused(f'new "{name}"').code == "bad-name"


def test_name_index_is_updated_on_rename_and_removal():
    harness = InMemoryCampaign("hexenstein", *SETUP_LINES, "rename anatole Cy", "remove goblin")
    assert harness.run_line("who an,cy,gob").value == ["Ana Reyes", "Cy", "Goblin 2"]
    assert harness.run_refused("rename cy BO").code == "bad-name"


def test_a_dry_run_names_the_actors_that_the_real_run_changes():
    harness = InMemoryCampaign("hexenstein", *SETUP_LINES)
    before = harness.get_entities()
    dry_run, real_run = harness.run_line("combat group:mill on -n"), harness.run_line("combat group:mill on")
    changed_names = {entity.name for entity_id, entity in harness.get_entities().items() if entity != before[entity_id]}
    assert [line.name for line in dry_run.story.lines] == [line.name for line in real_run.story.lines]
    assert changed_names == {line.name for line in real_run.story.lines} == {"Ana Reyes", "Anatole"}


def test_player_cannot_select_an_npc_until_it_is_revealed():
    harness = InMemoryCampaign("hexenstein", *SETUP_LINES)
    alice = harness.create_player("Bo")
    assert "Goblin" not in harness.run_refused("show goblim", alice).message
    assert harness.run_line("who npcs", alice).value == []
    harness.run_line("hit goblin 1")
    assert harness.run_line("who npcs", alice).value == ["Goblin"]
    harness.run_refused("get goblin vitality", alice)


@given(st.lists(st.sampled_from(["not:", "has:", "group:", "id:", ",", " ", "bo", "party"]) | st.text(max_size=4)))
def test_arbitrary_selector_returns_a_list_or_an_error_message(harness, parts):
    response = harness.send_envelope(CommandEnvelope(command={"type": "who", "selector": "".join(parts)}))
    assert isinstance(response.value, list) if isinstance(response, Done) else response.message.endswith((".", "?"))


@pytest.mark.parametrize("line", ["set roll total 3", "set aspect:fog free 3"])
def test_set_refuses_a_roll_or_a_card_as_read_only(line):
    assert InMemoryCampaign("daggerheart").run_refused(line).code == "read-only"


def test_names_stored_with_different_typographic_variants_stay_selectable():
    harness = InMemoryCampaign("hexenstein", 'new "O\'Hare"', "new Bo")
    state, bo_id = harness.campaign.state, harness.get_actor_id("Bo")
    state.put_entity(bo_id, replace(state.entities[bo_id], name="O’Hare"))
    assert [harness.get_field(name, "name") for name in ("o'hare", "o’hare")] == ["O'Hare", "O’Hare"]


def test_partial_name_follows_later_creations_renames_and_removals():
    harness = InMemoryCampaign("hexenstein", 'new "Ana Reyes"', "new Bo")
    assert harness.get_field("rey", "name") == harness.get_field("r", "name") == "Ana Reyes"
    for line in ("set ana name Ana", 'new "Cy Reyes"', 'set bo name "Bo Reyes"', "remove cy"):
        harness.run_line(line)
    assert harness.get_field("rey", "name") == harness.get_field("r", "name") == "Bo Reyes"
