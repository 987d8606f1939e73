"""Authorization: every verb of every game, sent to a real daemon by every role."""

import pytest

from gloaming.engine.verb import Query
from gloaming.rulesets import list_game_names, load_game
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.tokens import TokenStore
from gloaming.workspace.registry import get_campaign_verbs
from tests.guarantees.samples import GAMES, build_sample_commands
from tests.support.fake_tab import CO_GM, ServedCampaign, build_actor, build_player
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.processes import GloamRunner
from tests.support.random_commands import load_templates

PAIRED_ROLES = {"CLI", "paired GM", "GM at the board"}
GM_ROLES = PAIRED_ROLES | {"unpaired GM"}
OWNER_ROLES = GM_ROLES | {"owner's phone", "owner in Foundry"}
ALL_ROLES = OWNER_ROLES | {"other phone", "other player in Foundry", "projector"}

#: The roles that may send each verb. A verb that is not listed fails the test.
COMMON_PERMISSIONS = [
    (ALL_ROLES, "status, show, get, who, rules, log, why, recap, chart, parse"),
    (OWNER_ROLES, "spend, accept, decline, foundry-edit"),
    (
        GM_ROLES,
        "new, rename, remove, group, set, apply, clear, advance, sunrise, sunset, end, house, undo, redo, amend",
    ),
    (GM_ROLES, "refresh"),
    (
        PAIRED_ROLES,
        "replay, export, import, edit, configure, run, expect, tick, reset-clock, foundry-date, foundry-sun",
    ),
    (PAIRED_ROLES, "foundry-token, foundry-token-restore, triggers"),
    (set(), "given"),
]
GAME_PERMISSIONS = {
    "hexenstein": [(OWNER_ROLES, "rest, interrupt"), (GM_ROLES, "hit, heal, combat, haven, aid, stabilize")],
    "lens": [
        (ALL_ROLES, "odds"),
        (OWNER_ROLES, "roll, save, tweak, rest, improve"),
        (GM_ROLES, "ability, faction, hit, heal, karma, award"),
    ],
    "carrington": [
        (ALL_ROLES, "odds"),
        (OWNER_ROLES, "roll, invoke, tag, compel, concede"),
        (GM_ROLES, "recover, aspect add, aspect reword, aspect swap, knack"),
    ],
    "pairs": [(ALL_ROLES, "odds"), (OWNER_ROLES, "roll"), (GM_ROLES, "ask, turn")],
    "custom": [(ALL_ROLES, "odds"), (OWNER_ROLES, "roll, rest"), (GM_ROLES, "hit, heal, gain")],
    "daggerheart": [
        (ALL_ROLES, "aspect list"),
        (OWNER_ROLES, "odds, roll, invoke, hold, release, report, foundryborne-roll"),
        (GM_ROLES, "compel, aspect add, aspect clear, aspect reveal, aspect reword, enter, experience, gain"),
        (PAIRED_ROLES, "foundryborne-sheet"),
    ],
}


class RoleConnections:
    """A connection, or a Foundry user whose requests the tab relays, for each role."""

    def __init__(self, served_campaign):
        self.cli, self.tab = (
            served_campaign.connect_cli(),
            served_campaign.connect_tab(build_actor("Ana"), build_actor("Bo")),
        )
        self.tab.link_actor("Ana")
        self.tab.link_actor("Bo")
        tokens = TokenStore(CampaignPaths(served_campaign.gloam.root))

        def connect_board(role, *names):
            owned_actor_ids = tuple(self.tab.get_field(f"{name} id") for name in names)
            return served_campaign.open_connection(None, token=tokens.issue_token(role, role, owned_actor_ids))

        self.direct_connections = {
            "CLI": self.cli,
            "paired GM": self.tab,
            "GM at the board": connect_board("gm"),
            "owner's phone": connect_board("player", "Ana"),
            "other phone": connect_board("player", "Bo"),
            "projector": connect_board("table"),
        }
        self.relayed_users = {
            "unpaired GM": CO_GM,
            "owner in Foundry": build_player("Actor.Ana"),
            "other player in Foundry": build_player("Actor.Bo") | {"id": "bob"},
        }

    def send_request(self, role, **envelope_fields):
        """Send a request with `envelope_fields` as `role`, and return the response."""
        if role in self.relayed_users:
            return self.tab.send_request("ask", order=envelope_fields, user=self.relayed_users[role])
        return self.direct_connections[role].send_request("request", **envelope_fields)

    def find_authorized_roles(self, **envelope_fields):
        """Return the roles that are authorized to send `envelope_fields`. Each role's change is undone before the
        next.
        """
        roles = set()
        for role in sorted(ALL_ROLES):
            response = self.send_request(role, **envelope_fields)
            assert response.get("code") not in ("fault", "bad-frame", "too-fast"), (role, envelope_fields, response)
            if response.get("code") != "forbidden":
                roles.add(role)
            if entry := response.get("entry"):
                assert role in OWNER_ROLES, (role, envelope_fields)
                assert self.send_request("CLI", command={"type": "undo", "entries": [entry]})["type"] == "done"
        return roles


@pytest.fixture(scope="module", params=GAMES)
def game_connections(request, tmp_path_factory):
    """The name of each game, with `RoleConnections` to a daemon that serves it."""
    root = tmp_path_factory.mktemp("access")
    gloam = GloamRunner(root / "campaign", root / "home")
    served_campaign = ServedCampaign(gloam, request.param, load_templates(request.param).SETUP_SCRIPT)
    yield request.param, RoleConnections(served_campaign)
    served_campaign.close()
    gloam.close()


def test_permission_tables_cover_every_game():
    assert set(list_game_names()) == set(GAMES) == set(GAME_PERMISSIONS)


def test_each_verb_is_authorized_for_exactly_the_listed_roles(game_connections):
    game, connections = game_connections
    expected_roles = {
        verb: roles for roles, verbs in COMMON_PERMISSIONS + GAME_PERMISSIONS[game] for verb in verbs.split(", ")
    }
    assert {
        verb: connections.find_authorized_roles(command=command)
        for verb, command in build_sample_commands(game).items()
    } == expected_roles


def test_envelope_options_require_a_gm(game_connections):
    game, connections = game_connections
    spend_command = build_sample_commands(game)["spend"]
    assert connections.find_authorized_roles(command=spend_command, force=True) == GM_ROLES
    assert connections.find_authorized_roles(command=spend_command, dice=[]) == GM_ROLES
    assert connections.find_authorized_roles(command=spend_command, dry_run=True) == PAIRED_ROLES
    assert connections.find_authorized_roles(command={"type": "log", "as_test": True}) == PAIRED_ROLES
    assert connections.find_authorized_roles(command=spend_command | {"who": "party"}) == GM_ROLES


@pytest.mark.parametrize("game", GAMES)
def test_verbs_open_to_a_projector_are_queries(game):
    verbs = get_campaign_verbs(load_game(game)).values()
    assert [verb.get_tag() for verb in verbs if verb.usage.access == "anyone" and not issubclass(verb, Query)] == []


@pytest.mark.parametrize(
    ("game", "line"),
    [
        ("lens", "roll ana body --vs 4 --talent d12"),
        ("lens", "roll ana body --vs 4 --training master"),
        ("lens", "tweak ana 1 --mod 1 --tool"),
        ("lens", "rest ana --disturbed bo"),
        ("carrington", "concede ana --cost 1"),
        ("carrington", "compel ana proud"),
        ("daggerheart", "roll ana --vs 9 --gm-invoke fog"),
        ("daggerheart", "roll ana --create Net --against wolf --vs 1"),
        ("daggerheart", "roll ana --create Net --on wolf --vs 1"),
        ("daggerheart", "hold ana --overturn winded --vs 1"),
    ],
)
def test_owner_cannot_use_gm_only_arguments(game, line):
    campaign = InMemoryCampaign(game, *load_templates(game).SETUP_SCRIPT.strip().splitlines())
    if game == "daggerheart":
        campaign.run_line("aspect add Winded --on wolf")
    assert campaign.run_refused(line, campaign.create_player("Ana")).code == "forbidden"


@pytest.mark.parametrize(
    ("gm_lines", "player_lines", "expected_difficulty"),
    [
        ([], ["hold ana --vs 1", "roll ana --create Net --against wolf"], "12"),
        ([], ["hold ana --vs 1 --against wolf", "roll ana --create Net"], "12"),
        ([], ["hold ana --create Net --vs 1", "roll ana --against wolf"], "12"),
        ([], ["roll ana --create Net --on wolf"], "12"),
        ([], ["roll ana --create Net --vs 7"], "7"),
        (["hold ana --create Net --against wolf --vs 9"], ["roll ana"], "9"),
        (["hold ana --create Net --on wolf --vs 9"], ["invoke ana juggler", "roll ana"], "9"),
    ],
)
def test_npc_difficulty_applies_unless_the_gm_overrides_it(gm_lines, player_lines, expected_difficulty):
    setup_lines = "new Ana --experience Juggler", "new Wolf --npc --difficulty 12", "enter wolf"
    campaign = InMemoryCampaign("daggerheart", *setup_lines, *gm_lines)
    for line in player_lines:
        campaign.run_line(line, campaign.create_player("Ana"))
    assert campaign.get_field("roll", "difficulty") == expected_difficulty
