"""Rolls of one actor whose messages are delayed. Ana has Agility 1, Ferry Pilot +3 and 2 Hope. The GM has 1 Fear."""

from itertools import permutations

import pytest

from tests.e2e.foundry.foundryborne.environment import FoundryborneSession
from tests.support.foundry_environment import run_macro_line

COMPLETION_ORDERS = list(permutations(("first", "second")))


def start_roll(session, name, *dice, tab=None, **options):
    """Roll `dice` for Ana, and suspend the roll before its message until `finish_roll` is called with `name`."""
    script = """([uuid, name, dice, options]) => new Promise((onSuspended) => {
        const { promise, resolve, reject } = Promise.withResolvers();
        fake.dice = dice;
        fake.beforeMessage = (config) => {
            fake.beforeMessage = null;
            fake.configRef = new WeakRef(config);
            onSuspended();
            return promise;
        };
        fake.suspended = { ...fake.suspended, [name]: { resolve, reject, total: fake.rollFromSheet(uuid, options) } };
    })"""
    (tab or session.alice).evaluate_script(script, [session.ana, name, dice, options])


def finish_roll(session, name, tab=None, fail=False):
    """Resume the roll `name`, and return the total on its message. With `fail`, throw in place of the message."""
    script = """([name, fail]) => {
        const { resolve, reject, total } = fake.suspended[name];
        delete fake.suspended[name];
        if (!fail) resolve();
        else reject(new Error("The message could not be created."));
        return fail ? total.catch(() => null) : total;
    }"""
    total = (tab or session.alice).evaluate_script(script, [name, fail])
    session.wait_until_synced()
    return total


def get_journalled_totals(session):
    """Return the total of each journalled roll in `session`, oldest first."""
    return [
        roll["total"]
        for card in session.list_roll_entries()
        for line in card["story"]["lines"]
        for roll in line.get("rolls", [])
    ]


@pytest.mark.parametrize("order", COMPLETION_ORDERS)
def test_each_roll_has_its_own_dice_costs_and_held_bonus(create_environment, order):
    session = FoundryborneSession(create_environment, automation=True)
    session.run_lines("set ana hope 5", "aspect add Fog", "invoke ana fog")
    start_roll(session, "first", 9, 4, costs=[{"key": "stress", "value": 2}])
    session.run_lines("invoke ana ferry")
    start_roll(session, "second", 2, 5, costs=[{"key": "hope", "value": 2}])
    expected_totals = [{"first": 9 + 4 + 1 + 2, "second": 2 + 5 + 1 + 3}[name] for name in order]
    assert [finish_roll(session, name) for name in order] == expected_totals
    assert get_journalled_totals(session) == expected_totals
    assert (session.get_field("ana", "held"), session.get_pools()) == (0, (2, 2, 2))
    assert session.environment.list_card_entries("foundry-edit") == []


@pytest.mark.parametrize("order", COMPLETION_ORDERS)
def test_private_roll_is_not_journalled_while_a_concurrent_roll_uses_the_held_bonus(create_environment, order):
    session = FoundryborneSession(create_environment)
    session.run_lines("invoke ana ferry", "hold ana --create Cover --vs 12")
    start_roll(session, "first", 9, 4)
    start_roll(session, "second", 1, 2, whisper=[session.world.get_user_id("GM")])
    assert {name: finish_roll(session, name) for name in order} == {"first": 17, "second": 4}
    assert get_journalled_totals(session) == [17]
    assert "Cover" in session.gloam("aspect list")


@pytest.mark.parametrize("order", COMPLETION_ORDERS)
@pytest.mark.parametrize("first_action_type", ["action", "reaction"])
def test_first_action_roll_gets_the_held_aim(create_environment, first_action_type, order):
    session = FoundryborneSession(create_environment)
    session.run_lines("hold ana --create Cover --vs 12")
    start_roll(session, "first", 1, 2, actionType=first_action_type)
    start_roll(session, "second", 9, 4)
    for name in order:
        finish_roll(session, name)
    assert sorted(get_journalled_totals(session)) == [4, 14]
    assert ("Cover" in session.gloam("aspect list")) == (first_action_type == "reaction")


def test_roll_that_starts_before_the_previous_entry_arrives_does_not_reuse_its_bonus(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("invoke ana ferry")
    script = """async (uuid) => {
        fake.dice = [9, 4, 9, 4];
        return [await fake.rollFromSheet(uuid, {}), await fake.rollFromSheet(uuid, {})];
    }"""
    assert session.alice.evaluate_script(script, session.ana) == [17, 14]
    session.wait_until_synced()
    assert get_journalled_totals(session) == [17, 14]


def test_bonus_added_in_two_tabs_is_journalled_once(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("invoke ana ferry")
    start_roll(session, "first", 9, 4)
    start_roll(session, "second", 8, 3, tab=session.gm)
    assert (finish_roll(session, "second", tab=session.gm), finish_roll(session, "first")) == (15, 17)
    assert get_journalled_totals(session) == [15, 14]
    assert "no longer held" in session.gloam("log")


def test_cancelled_message_releases_the_bonus_and_matches_no_later_message(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("invoke ana ferry")
    session.alice.evaluate_script("void Hooks.once('preCreateChatMessage', () => false)")
    assert session.roll_from_sheet(1, 2) is None
    # The system posts a guaranteed critical as a duality roll of the same actor.
    session.roll_from_sheet(3, 3, guaranteedCritical=True)
    assert (session.list_roll_entries(), session.get_field("ana", "held")) == ([], 3)
    assert session.roll_from_sheet(9, 4) == 17
    assert get_journalled_totals(session) == [17]


def test_roll_whose_message_fails_is_garbage_collected_and_releases_the_bonus(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("invoke ana ferry")
    start_roll(session, "first", 1, 2)
    assert finish_roll(session, "first", fail=True) is None

    def is_config_collected():
        session.alice.page.wait_for_timeout(500)
        session.alice.page.request_gc()
        return session.alice.evaluate_script("!fake.configRef.deref()")

    session.alice.wait_until(is_config_collected)
    assert session.roll_from_sheet(9, 4) == 17
    assert get_journalled_totals(session) == [17]


def test_pending_roll_survives_garbage_collection(create_environment):
    session = FoundryborneSession(create_environment)
    start_roll(session, "first", 9, 4)
    run_macro_line(session.alice, "who party")
    session.alice.page.request_gc()
    assert finish_roll(session, "first") == 14
    assert get_journalled_totals(session) == [14]
