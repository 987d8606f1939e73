"""What players get from a campaign with secret conditions and notes."""

import msgspec
import pytest

from gloaming.engine.execution.inputs import Principal
from gloaming.server.subscriptions import Feed, Subscriptions
from tests.support.in_memory_campaign import InMemoryCampaign

SETTINGS = '[players]\nallow = ["apply", "clear", "set"]\n[conditions.cursed]\nends = ["session"]'
PLAYER_LINES = (
    "show ana",
    "status",
    "get ana cursed",
    "who has:cursed",
    "clear ana --all",
    "apply ana cursed",
    "set ana cursed 0",
    "why ana cursed",
    "log ana",
    "recap",
)


def create_campaign(*lines):
    """Return a campaign with SETTINGS and Ana, in which the GM has run `lines`."""
    harness = InMemoryCampaign("hexenstein", "new Ana")
    harness.apply_settings(SETTINGS)
    for line in lines:
        harness.run_line(line)
    return harness


def test_a_secret_condition_changes_no_response_to_its_owner():
    responses = []
    for lines in (("apply ana cursed --secret --for 1h", "set ana note.plan flee"), ("group ana a", "group ana b")):
        harness = create_campaign(*lines)
        player = harness.create_player("Ana")
        results = [harness.run_line(line, player) for line in PLAYER_LINES]
        text = msgspec.json.encode([(result.story, result.widgets) for result in results]).decode()
        responses.append(text.replace(harness.get_actor_id("Ana"), "ID"))
        assert harness.get_field("ana", "cursed") == str(int("--secret" in lines[0]))
    assert responses[0] == responses[1]


def test_a_secret_condition_ends_at_its_game_event_in_secret():
    harness = create_campaign("apply ana cursed --secret")
    events = harness.run_line("end session").events
    assert harness.get_field("ana", "cursed") == "0"
    assert [event.secret for event in events if getattr(event, "field", "") == "cursed"] == [True]


async def test_a_public_update_does_not_show_whose_secrets_changed():
    harness = create_campaign()
    subscriptions, updates = Subscriptions(harness.campaign), []
    subscriptions.update_listener = lambda update, _: updates.append(update)
    for line in ("apply ana cursed --secret --for 1h", "set ana note.plan flee", "group ana mill", "undo"):
        harness.run_line(line)
        subscriptions.request_update()
        assert [view.name for view in subscriptions._build_update(Feed("gm")).actors] == ["Ana"]
        subscriptions.publish_update()
    assert [(update.actors, update.log) for update in updates] == [([], [])] * 4


@pytest.mark.parametrize(
    ("line", "expected_numbers"),
    [("undo 3", []), ("amend 3 apply ana cursed --secret --for 5m", []), ("undo 4", [4, 5, 6])],
)
async def test_a_public_update_has_only_the_revisions_whose_public_view_changed(line, expected_numbers):
    harness = create_campaign("apply ana cursed --secret --for 1h", "advance 10m", "advance 1h")
    subscriptions, updates = Subscriptions(harness.campaign), []
    subscriptions.update_listener = lambda update, _: updates.append(update)
    harness.run_line(line)
    assert {5, 6} <= {entry.number for entry in subscriptions._build_update(Feed("gm")).log}
    subscriptions.publish_update()
    assert [entry.number for entry in updates[0].log] == expected_numbers


def test_why_lists_secret_changes_for_the_gm():
    harness = create_campaign("apply ana cursed --secret", "set ana note.plan flee")
    for field, expected in (("cursed", 1), ("note.plan", "flee")):
        assert harness.run_line(f"why ana {field}").value["entries"][-1].after == expected


@pytest.mark.parametrize("line", ["apply ana cursed --secret", "set ana note.plan flee", "get ana note.plan"])
def test_an_unpaired_gm_cannot_use_secrets(line):
    assert create_campaign().run_refused(line, Principal("tab", "Cole", gm=True)).code == "forbidden"


def test_an_unpaired_gm_can_apply_a_new_custom_condition():
    harness = create_campaign()
    harness.run_line("apply ana wet --custom", Principal("tab", "Cole", gm=True))
    assert harness.get_field("ana", "wet") == "1"
