"""Every secret in these tests contains the word CANARY or the number 4321, and no player may receive either."""

import re

import msgspec
import pytest

from gloaming.campaign.entry_views import build_entry_views
from gloaming.engine.execution.inputs import GM
from gloaming.engine.views import build_actor_view, build_table_view
from tests.support.in_memory_campaign import InMemoryCampaign

PROBE_COMMANDS = [
    "status",
    "show all",
    "aspect list",
    "log",
    "get ogre difficulty",
    "get roll difficulty",
    "get aspect:cana text",
    "invoke wren canari",
    "invoke wren can",
    "invoke wren ogre:can",
    "odds wren",
    "odds wren --against ogre",
    "odds wren --against canari",
    "odds wren --vs 9 --overturn can",
    "odds ogre",
]


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign(
        "daggerheart",
        "new Wren",
        'new Ogre --npc --difficulty 4321 --motives "Eat CANARY pie, nap" --experience "CANARY Hunter:4321"',
        'new "CANARY Queen" --npc --impulses "CANARY song"',
        "enter ogre",
        "aspect add Fog",
        "set table fear 9",
    )


def serialize_visible_data(in_memory_campaign, principal):
    """Return, as lower-case JSON without timestamps, the views, log entries and probe responses of `principal`."""
    campaign = in_memory_campaign.campaign
    with campaign.open_view(principal) as play:
        visible_data = [build_table_view(play), *(build_actor_view(play, actor) for actor in play.actors())]
    visible_data += build_entry_views(
        in_memory_campaign.game, campaign.journal.read_backward(), secrets=principal.secrets
    )
    visible_data += [
        in_memory_campaign.send_envelope(in_memory_campaign.parse_line(line), principal)
        for line in PROBE_COMMANDS
        if not principal.gm
    ]
    return re.sub(r'"at":[\d.]+', "", msgspec.json.encode(visible_data).decode()).casefold()


@pytest.mark.parametrize(
    "lines",
    [
        ["aspect add CANARY --hidden", "aspect reword canary 'CANARY Two'", "undo", "redo", "undo", "undo"],
        ["aspect add CANARY --hidden --on wren --free 2 --pin", "end scene", "aspect clear canary", "undo"],
        ["aspect add CANARY --hidden", "aspect reword canary Trapdoor", "aspect reveal trapdoor", "undo"],
        ["aspect add Plot --hidden --on queen", "end scene", "remove queen", "undo"],
        ["roll wren --against ogre --gm-invoke pie --gm-invoke hunter --reason 'CANARY again'", "undo", "redo"],
        ["roll wren --vs 0 --gm-invoke hunter", "roll wren --vs 9 --gm-invoke song"],
        ["hold wren --vs 0 --gm-invoke hunter --invoke pie", "release wren", "undo", "roll wren"],
        ["invoke ogre hunter", "roll ogre --against wren --vs 4321 --invoke pie", "undo"],
        ["compel wren pie 'You smell delicious'", "accept wren", "undo"],
        ["set ogre motives 'CANARY stew'", "experience ogre CANARY 4321 --new", "undo", "new Troll --like ogre"],
    ],
)
def test_player_receives_no_secret(in_memory_campaign, lines):
    player = in_memory_campaign.create_player("Wren")
    for line in lines:
        in_memory_campaign.run_line(line)
        visible_json = serialize_visible_data(in_memory_campaign, player)
        assert "canary" not in visible_json, line
        assert not re.search(r"\b4321\b", visible_json), line
    assert "canary" in serialize_visible_data(in_memory_campaign, GM)


def test_hidden_aspect_does_not_change_player_visible_data(in_memory_campaign):
    player = in_memory_campaign.create_player("Wren")
    before = serialize_visible_data(in_memory_campaign, player)
    for line in ("aspect add CANARY --hidden --on wren", "aspect reword canary Other", "aspect clear other"):
        in_memory_campaign.run_line(line)
        assert strip_request_ids(serialize_visible_data(in_memory_campaign, player)) == strip_request_ids(before)


def strip_request_ids(serialized):
    """Return the JSON text `serialized` without its request ids."""
    return re.sub(r'("type":"(?:done|refused)"),"id":"\w+"', r"\1", serialized)


def test_errors_do_not_disclose_whether_a_secret_aspect_exists(in_memory_campaign):
    player = in_memory_campaign.create_player("Wren")
    in_memory_campaign.run_line("aspect add Trapdoor --hidden")
    card_id = next(
        entity.id for entity in in_memory_campaign.get_entities().values() if getattr(entity, "text", "") == "Trapdoor"
    )
    guesses = [
        "invoke wren trapdoor",
        f"invoke wren id:{card_id}",
        "invoke wren pie",
        "roll wren --vs 5 --overturn nap",
    ]
    expected_messages = [in_memory_campaign.run_refused(line, player).message for line in guesses]
    assert in_memory_campaign.run_line("get aspect:trapdoor state", player).value == {"aspect:trapdoor": "gone"}
    in_memory_campaign.run_line("aspect clear trapdoor")
    in_memory_campaign.run_line("set ogre motives ''")
    assert [in_memory_campaign.run_refused(line, player).message for line in guesses] == expected_messages


def test_player_odds_do_not_depend_on_secret_difficulty(in_memory_campaign):
    player, results = in_memory_campaign.create_player("Wren"), []
    for difficulty in (8, 19):
        in_memory_campaign.run_line(f"set ogre difficulty {difficulty}")
        response = in_memory_campaign.run_line("odds wren --against ogre", player)
        results.append((response.widgets, response.value))
    assert results[0] == results[1]
    assert in_memory_campaign.run_line("odds wren --against ogre").value["difficulty"] == 19
    assert in_memory_campaign.run_line("odds wren --against ogre --vs 12", player).value["difficulty"] == 12


def test_card_omits_the_name_of_an_owner_that_is_hidden_again(in_memory_campaign):
    in_memory_campaign.run_line("aspect add Limping --on ogre")
    in_memory_campaign.run_line("set ogre seen no")
    player = in_memory_campaign.create_player("Wren")
    response = in_memory_campaign.run_line("roll wren --vs 0 --create Limping", player)
    with in_memory_campaign.campaign.open_view(player) as play:
        visible_json = msgspec.json.encode([response, build_table_view(play)])
    assert b"Limping" in visible_json
    assert b"Ogre" not in visible_json
