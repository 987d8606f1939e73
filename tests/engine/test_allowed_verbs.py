"""`[players] allow`."""

import pytest

from gloaming.engine.verbs.override import Set
from gloaming.errors import CommandRefusedError
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def harness():
    """A Hexenstein campaign that opens five commands to players."""
    harness = InMemoryCampaign("hexenstein", "new Ana --vitality 4", "new Bo", "apply bo wet --custom")
    harness.apply_settings('[players]\nallow = ["hit", "set", "apply", "clear", "refresh"]')
    return harness


def test_a_player_uses_allowed_commands_on_an_owned_actor(harness):
    player = harness.create_player("Ana")
    for line in ("hit ana 3", "set ana vitality +1", "apply ana wet --for 1m"):
        harness.run_line(line, player)
    assert [harness.get_field("ana", field) for field in ("vitality", "wet")] == ["2", "1"]
    harness.apply_settings("")
    assert harness.run_refused("hit ana 1", player).code == "forbidden"


@pytest.mark.parametrize(
    "line",
    [
        "heal ana 1",
        "hit bo 1",
        "hit party 1",
        "hit ana 1 --force",
        "clear has:wet --all",
        "set ana name Anna",
        "set ana note.plan flee",
        "apply ana wet --secret",
        "apply ana lucky --custom",
    ],
)
def test_allow_opens_nothing_else(harness, line):
    assert harness.run_refused(line, harness.create_player("Ana")).code == "forbidden"


def test_allow_does_not_open_the_table():
    harness = InMemoryCampaign("daggerheart", "new Ana")
    harness.apply_settings('[players]\nallow = ["set", "gain"]')
    for line in ("set table fear 3", "gain table 1 fear", "gain ana 1 fear"):
        harness.run_refused(line, harness.create_player("Ana"))


@pytest.mark.parametrize(
    "write",
    [
        lambda play: play.update(play.table, scene=9),
        lambda play: play.update(play.actors()[1], conditions={}),
        lambda play: play.update(play.actors()[0], groups=("mill",)),
        lambda play: play.drop(play.actors()[0]),
    ],
)
def test_an_allowed_verb_that_writes_elsewhere_is_refused(harness, monkeypatch, write):
    monkeypatch.setattr(Set, "resolve", lambda _, play: write(play))
    assert harness.run_refused("set ana void 0", harness.create_player("Ana")).code == "forbidden"


@pytest.mark.parametrize("tag", ["new", "remove", "rename", "group", "advance", "undo", "house", "expect", "hti"])
def test_allow_refuses_a_command_that_is_not_about_own_actors(harness, tag):
    with pytest.raises(CommandRefusedError, match=f"players.allow: '{tag}' is not .* Choose from .*hit"):
        harness.apply_settings(f'[players]\nallow = ["{tag}"]')
