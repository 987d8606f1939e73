"""The command methods, which behave alike in memory, on disk and through a daemon."""

import pytest

from gloaming import CommandRefusedError, ErrorCode, UsageError, connect
from gloaming.testing import InMemoryCampaign


@pytest.fixture(params=["memory", "disk", "daemon"])
def any_client(request):
    """Each kind of client, in a campaign whose entries 1 and 2 created Ana and Bo."""
    if request.param == "memory":
        client = InMemoryCampaign("hexenstein")
    else:
        cli = request.getfixturevalue("campaign_cli")
        if request.param == "daemon":
            cli.start_daemon()
        client = connect(cli.root)
    with client:
        client.run_line("new Ana --void 2")
        client.send_command({"type": "new", "name": "Bo O'Neil", "void": 1})
        yield client


def test_responses_have_the_entry_typed_events_and_a_plain_value(any_client, tmp_path, capfd):
    response = any_client.send_command({"type": "spend", "who": "ana", "amount": 1, "pool": "void"}, note="a door")
    change = response.events[-1]
    assert (response.entry, change.field, change.before, change.after) == (3, "void", 2, 1)
    (logged_entry,) = any_client.run_line("log --limit 1").value
    assert (logged_entry["note"], "events" in logged_entry) == ("a door", False)
    assert any_client.send_command({"type": "sunset"}, dry_run=True).entry is None
    assert any_client.get_field("Bo O'Neil", "void") == 1
    assert any_client.get_field("table", "day") == 1

    script_path = tmp_path / "drain.play"
    script_path.write_text("spend ana 1 void\nspend bo 1 void")
    assert any_client.run_script(script_path).entry == 4
    assert any_client.run_line("get party void").value == {"Ana": 0, "Bo O'Neil": 0}
    assert capfd.readouterr() == ("", "")


def test_each_invalid_call_raises_its_code_and_changes_nothing(any_client, tmp_path):
    with pytest.raises(CommandRefusedError, match="has 2 Void and needs 3") as raised:
        any_client.run_line("spend ana 3 void")
    assert raised.value.code is ErrorCode.RULE
    assert raised.value.rule == "overspending"
    with pytest.raises(UsageError, match="Did you mean spend"):
        any_client.run_line("spned ana 1 void")
    with pytest.raises(CommandRefusedError, match="selects 2") as raised:
        any_client.get_field("party", "void")
    assert raised.value.code is ErrorCode.SELECTOR
    with pytest.raises(CommandRefusedError, match="dice") as raised:
        any_client.send_command({"type": "sunset"}, dice=["three"])
    assert raised.value.code is ErrorCode.INVALID
    with pytest.raises(CommandRefusedError):
        any_client.send_command({"who": "ana"})
    script_path = tmp_path / "typo.play"
    script_path.write_text("spend ana 1 void\nspend ana one void")
    with pytest.raises(UsageError, match=r"typo\.play:2: spend"):
        any_client.run_script(script_path)
    assert any_client.run_line("log").value[-1]["number"] == 2


def test_the_seed_determines_the_dice_of_an_in_memory_campaign():
    def roll_dice(seed):
        """Return the totals of ten rolls in a new campaign with `seed`."""
        campaign = InMemoryCampaign("carrington", seed=seed)
        campaign.run_line("new Cora --archetype Reporter --mystery Wires --flaw Nosy")
        totals = []
        for _ in range(10):
            campaign.run_line("roll cora charm")
            totals.append(campaign.get_field("roll", "total"))
        return totals

    assert roll_dice(1) == roll_dice(1) != roll_dice(2)


def test_an_unknown_game_is_refused():
    with pytest.raises(CommandRefusedError, match="hexenstein"):
        InMemoryCampaign("hexenstien")
