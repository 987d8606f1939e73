"""On the wall clock, a player's rest takes its real time. A scenario cannot test it, since it runs as the GM."""

import pytest

from gloaming.engine.verb import CommandEnvelope
from tests.support.in_memory_campaign import InMemoryCampaign


def create_campaign(game, *lines):
    """Return a campaign on the wall clock after `lines`, and Ana's player. In memory, `advance` moves that clock."""
    campaign = InMemoryCampaign(game)
    edits = [[["clock"], "wall"], [["timezone"], "UTC"]]
    campaign.send_envelope(CommandEnvelope(command={"type": "configure", "edits": edits}))
    for line in lines:
        campaign.run_line(line)
    return campaign, campaign.create_player("Ana")


def get_fields(campaign, fields):
    return " ".join(campaign.get_field("ana", field) for field in fields.split())


@pytest.fixture
def hexenstein():
    return create_campaign("hexenstein", "new Ana --aether 4 --flux 4", "spend ana 3 aether", "spend ana 3 flux")


@pytest.fixture
def lens():
    return create_campaign("lens", "new Ana --body 11 --mind 11 --spirit 11 --luck 11", "hit ana 12 body")


def test_long_rest_takes_five_minutes_however_often_it_is_sent(hexenstein):
    campaign, player = hexenstein
    campaign.run_line("apply ana drain")
    for _ in range(2):
        campaign.run_line("rest ana long", player)
        assert get_fields(campaign, "aether flux resting") == "1 1 yes"
        campaign.run_line("advance 30s")
    campaign.run_line("advance 239s")
    assert get_fields(campaign, "aether flux drain resting") == "4 1 1 yes"
    campaign.run_line("advance 1s")
    assert get_fields(campaign, "aether flux drain resting") == "4 4 0 no"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["rest ana short"], "4 1 no"),
        (["rest ana short", "rest ana long"], "4 4 no"),
        (["rest ana short", "rest ana --start"], "4 4 yes"),
        (["rest ana --start", "rest ana short"], "4 4 yes"),
        (["rest ana long", "spend ana 1 aether"], "0 1 no"),
    ],
)
def test_rest_ends_when_the_requested_one_completes(hexenstein, lines, expected):
    campaign, player = hexenstein
    for line in lines:
        campaign.run_line(line, player)
    campaign.run_line("advance 10m")
    assert get_fields(campaign, "aether flux resting") == expected


def test_gm_records_a_rest_at_once(hexenstein):
    campaign, _ = hexenstein
    campaign.run_line("rest ana long")
    assert get_fields(campaign, "aether flux resting") == "4 4 no"


def test_lens_rest_takes_eight_hours(lens):
    campaign, player = lens
    campaign.run_line("rest ana", player)
    assert "already resting" in campaign.run_refused("rest ana", player).message
    campaign.run_line("advance 7h59m")
    assert get_fields(campaign, "body wounded") == "0 1"
    (roll,) = campaign.run_line("advance 1m").story.lines[0].rolls
    assert get_fields(campaign, "body wounded") == f"{min(roll.total, 11)} 0"


def test_lens_loss_disturbs_a_running_rest(lens):
    campaign, player = lens
    campaign.run_line("rest ana", player)
    campaign.run_line("hit ana 1 mind")
    campaign.run_line("advance 8h")
    assert get_fields(campaign, "mind wounded") == "11 1"


def test_lens_recorded_rest_replaces_a_running_one(lens):
    campaign, player = lens
    campaign.run_line("rest ana", player)
    campaign.run_line(f"rest ana --dice {','.join('1' * 12)}")
    campaign.run_line("advance 8h")
    assert get_fields(campaign, "body wounded") == "3 0"
