"""`Game.reset_actor` removes the effects of play from an actor and keeps its design."""

import re
from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM
from gloaming.engine.rows import Meter
from gloaming.engine.settings import CustomConditionConfig, CustomMeterConfig
from gloaming.errors import CommandRefusedError
from gloaming.rulesets import list_game_names, load_game
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines

#: Matches the commands that change an actor's design.
DESIGN_COMMAND = re.compile(
    r"(rename|group|ability|faction|improve|knack|experience|aspect (add|reword|swap)|house (aspects|max_hope)) "
    r"|set \S+ (\w+\.\w+|might|wits|flaw|str|dex|int"
    r"|action-bonus|body-type|difficulty|class|motives|background|experiences) "
)
CREATION_COMMANDS = ("new ", "ability ")


def reset_actors(in_memory_campaign):
    """Return each actor's reset by id, after asserting that it is valid, idempotent and free of side effects."""
    with in_memory_campaign.campaign.open_view(GM) as play:
        reset_by_id = {actor.id: play.game.reset_actor(play, actor) for actor in play.actors()}
        assert (play.original_entities, play.events) == ({}, [])
        for actor in reset_by_id.values():
            assert play.game.problems(play, actor) == []
            assert play.game.reset_actor(play, actor) == actor
    return reset_by_id


def run_random_command(in_memory_campaign, random, skip_design_commands=False):
    """Run one command generated with `random`, ignoring a refusal. Skip a design command if `skip_design_commands`."""
    line = generate_line(in_memory_campaign.game.name, random.choice)
    if not (skip_design_commands and DESIGN_COMMAND.match(line)):
        with suppress(CommandRefusedError):
            in_memory_campaign.run_line(line)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", list_game_names())
def test_reset_after_random_play_equals_the_new_actor(game, seed):
    in_memory_campaign = InMemoryCampaign(
        game, *(line for line in list_setup_lines(game) if line.startswith(CREATION_COMMANDS)), seed=seed
    )
    with in_memory_campaign.campaign.open_view(GM) as play:
        expected = {actor.id: replace(actor, seen=not actor.npc) for actor in play.actors()}
    for line in list_setup_lines(game):
        if not line.startswith(CREATION_COMMANDS):
            in_memory_campaign.run_line(line)
    random, changed_count = Random(seed), 0
    for _ in range(250):
        run_random_command(in_memory_campaign, random, skip_design_commands=True)
        reset_by_id = reset_actors(in_memory_campaign)
        assert {actor_id: reset_by_id[actor_id] for actor_id in expected} == expected
        changed_count += any(
            in_memory_campaign.get_entities()[actor_id] != actor for actor_id, actor in expected.items()
        )
    assert changed_count > 100


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("game", list_game_names())
def test_reset_after_random_play_and_design_keeps_identity_and_maximums(game, seed):
    in_memory_campaign, random = InMemoryCampaign(game, *list_setup_lines(game), seed=seed), Random(seed)
    for _ in range(250):
        run_random_command(in_memory_campaign, random)
        for actor_id, reset in reset_actors(in_memory_campaign).items():
            actor = in_memory_campaign.get_entities()[actor_id]
            withered = getattr(actor, "withered", {})
            assert (reset.id, reset.name, reset.npc, reset.groups) == (actor.id, actor.name, actor.npc, actor.groups)
            assert {name: meter.max for name, meter in reset.meters.items()} == {
                name: meter.max + withered.get(name, 0) for name, meter in actor.meters.items()
            }


@pytest.mark.parametrize(
    ("game", "design_lines", "play_lines"),
    [
        (
            "hexenstein",
            ["new Wolf --npc --aether 2 --vitality 3", "set wolf vitality.max 5", "heal wolf 2"],
            ["sunset", "combat wolf on", "apply wolf drain", "hit wolf 9", "aid wolf on"],
        ),
        (
            "lens",
            ["new Wolf --npc --body 6 --mind 2", "ability wolf Tracking mind", "set wolf body.power 2"],
            ["set wolf void 3", "karma wolf 1", "hit wolf 9 mind", "apply wolf grievous-wound", "advance 3d"],
        ),
        ("pairs", ["new Wolf --npc --str 14", "set wolf dex 18", "set wolf action-bonus 3"], ["turn wolf"]),
        (
            "carrington",
            ["new Wolf --npc --archetype Hunter", "knack wolf Fangs", "set wolf ability.might great"],
            ["invoke wolf fangs --narrative", "set wolf owed-failures 2", "apply wolf out"],
        ),
        (
            "daggerheart",
            ["new Wolf --npc --difficulty 12", "set wolf stress.max 3", "experience wolf Tracker 3"],
            ["spend wolf 3 stress", "apply wolf restrained"],
        ),
    ],
)
def test_reset_restores_a_designed_npc(game, design_lines, play_lines):
    in_memory_campaign = InMemoryCampaign(game, *design_lines, "group wolf pack")
    actor_id = in_memory_campaign.get_actor_id("Wolf")
    expected = replace(in_memory_campaign.get_entities()[actor_id], seen=False)
    for line in play_lines:
        in_memory_campaign.run_line(line)
    assert replace(in_memory_campaign.get_entities()[actor_id], seen=False) != expected
    assert reset_actors(in_memory_campaign)[actor_id] == expected


@pytest.mark.parametrize("game", list_game_names())
def test_reset_fills_custom_meters_and_keeps_only_permanent_traits(game):
    in_memory_campaign = InMemoryCampaign(game, "new Wolf --npc")
    conditions = {
        "undead": CustomConditionConfig(indefinite=True, stacks=True),
        "cursed": CustomConditionConfig(indefinite=True, ends=("sunrise",)),
        "blessed": CustomConditionConfig(indefinite=True, lasts="5m"),
        "prone": CustomConditionConfig(),
    }
    actor = in_memory_campaign.get_entities()[in_memory_campaign.get_actor_id("Wolf")]
    actor = replace(
        actor, meters=actor.meters | {"ammo": Meter(1, 7)}, conditions=dict.fromkeys([*conditions, "marked"], 2)
    )
    with in_memory_campaign.campaign.open_view(GM) as play, play.discard_changes():
        play.update(play.settings, conditions=conditions, meters={"ammo": CustomMeterConfig(5)})
        reset = play.game.reset_actor(play, actor)
    assert reset.conditions == {"undead": 2}
    assert reset.meters["ammo"] == Meter(7, 7)


@pytest.mark.parametrize("game", list_game_names())
def test_token_bars_name_meters_of_the_game(game):
    ruleset = load_game(game)
    assert set(ruleset.token_bars) <= set(ruleset.meters)
    assert bool(ruleset.token_bars) == bool(ruleset.meters)
