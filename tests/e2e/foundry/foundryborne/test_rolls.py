"""Rolling from the system's own sheet. Ana has Agility 1, Ferry Pilot +3 and 2 Hope, and the GM has 1 Fear."""

import json

import pytest

from tests.e2e.foundry.foundryborne.environment import PRESET, FoundryborneSession
from tests.support.foundry_environment import API, run_macro_line


@pytest.mark.parametrize("automation", [False, True])
@pytest.mark.parametrize("version", ["2.7.4", "2.12.8"])
def test_hope_fear_and_a_selected_experience_are_applied_once(create_environment, version, automation):
    session = FoundryborneSession(create_environment, version, automation=automation)
    session.run_lines("set ana stress 2")
    assert (session.roll_from_sheet(9, 4), session.get_pools()) == (14, (3, 2, 1))
    assert (session.roll_from_sheet(4, 9, tick=["pilot"]), session.get_pools()) == (17, (2, 2, 2))
    assert session.get_field("roll", "total") == 17
    assert (session.roll_from_sheet(9, 4, tick=["pilot"]), session.get_pools()) == (17, (2, 2, 2))
    assert (session.roll_from_sheet(5, 5), session.get_pools()) == (11, (3, 1, 2))
    assert (session.roll_from_sheet(9, 4, actionType="reaction"), session.get_pools()) == (14, (3, 1, 2))
    assert (session.roll_from_sheet(9, 4, skips={"resources": True}), session.get_pools()) == (14, (3, 1, 2))

    session.run_lines("invoke ana ferry")
    assert (session.roll_from_sheet(9, 4, tick=["pilot"]), session.get_pools()) == (17, (3, 1, 2))
    assert session.get_field("roll", "total") == 17
    assert [card["sender"] for card in session.list_roll_entries()] == ["Alice"] * 7
    assert session.environment.list_card_entries("foundry-edit") == []


def test_experience_with_a_waived_cost_is_free_and_applied_once(create_environment):
    session = FoundryborneSession(create_environment)
    session.roll_from_sheet(4, 9, tick=["pilot"], waive=True)
    assert (session.get_field("roll", "total"), session.get_pools()) == (17, (2, 0, 2))
    session.run_lines("invoke ana ferry")
    assert session.roll_from_sheet(4, 9, tick=["pilot"], waive=True) == 17
    assert (session.get_field("roll", "total"), session.get_pools()) == (17, (1, 0, 3))


def test_action_costs_are_paid_before_hope_is_gained_and_undo_reverts_both(create_environment):
    session = FoundryborneSession(create_environment, automation=True)
    session.run_lines("set ana hope 6")
    costs = [{"key": "hope", "value": 2}, {"key": "stress", "value": 1}]
    session.roll_from_sheet(9, 4, costs=costs)
    assert session.get_pools() == (5, 1, 1)
    session.run_lines(f"undo {session.list_roll_entries()[0]['number']}")
    assert session.get_pools() == (6, 0, 1)
    success_costs = [{"key": "hope", "value": 2, "consumeOnSuccess": True}]
    session.roll_from_sheet(1, 2, costs=success_costs, roll={"difficulty": 10})
    assert session.get_pools() == (6, 0, 2)
    session.roll_from_sheet(8, 9, costs=success_costs, roll={"difficulty": 10})
    assert session.get_pools() == (4, 0, 3)


@pytest.mark.parametrize("version", ["2.7.4", "2.12.8"])
def test_invoke_gm_invoke_create_and_overturn_are_held_until_the_roll(create_environment, version):
    session = FoundryborneSession(create_environment, version)
    session.run_lines("aspect add 'Thick Fog'", "invoke ana fog")
    session.alice.evaluate_script("() => { fake.dialog = () => false; }")
    assert (session.roll_from_sheet(9, 4), session.get_field("ana", "held")) == (None, 2)
    assert ["Thick Fog", 2] in session.alice.evaluate_script("fake.dialogModifiers")
    session.alice.evaluate_script("() => { fake.dialog = null; }")
    assert session.roll_from_sheet(9, 4) == 16
    assert session.get_field("roll", "total") == 16
    assert session.get_field("ana", "held") == 0

    session.run_lines("hold ana --gm-invoke fog")
    session.roll_from_sheet(9, 4, targets=[{"difficulty": 18}, {"difficulty": 13}])
    assert (session.get_field("roll", "difficulty"), session.get_field("roll", "success")) == (15, False)

    session.run_lines("hold ana --create 'High Ground' --vs 12")
    session.roll_from_sheet(9, 4, actionType="reaction")
    assert "High Ground" not in session.gloam("aspect list")
    session.roll_from_sheet(9, 4)
    assert "High Ground" in session.gloam("aspect list")

    session.run_lines("hold ana --overturn fog --vs 12")
    session.roll_from_sheet(9, 4)
    assert "Thick Fog" not in session.gloam("aspect list")


def test_journalled_total_matches_the_sheet_after_changes_in_the_dialog(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("aspect add 'Thick Fog'")
    session.alice.evaluate_script(f"""() => {{ fake.dialog = async () => {{
        const entryHook = new Promise((resolve) => Hooks.once('gloaming.entry', resolve));
        await Promise.all([{API}.run('invoke ana fog'), entryHook]);
    }} }}""")
    total = session.roll_from_sheet(9, 4, 5, roll={"advantage": -1}, extra=-2)
    assert (total, session.get_field("roll", "total")) == (9, 9)
    roll_message_types = [
        message["type"] for message in session.world.list_documents("ChatMessage") if message["rolls"]
    ]
    assert roll_message_types == ["dualityRoll"]


def test_adversary_roll_costs_fear_once_and_reveals_no_aspect_names(create_environment):
    session = FoundryborneSession(create_environment, automation=True)
    wolf = session.link_npc("Wolf", "adversary", experiences={"nose": {"name": "Keen Nose", "value": 3}})
    session.run_lines("set table fear 5", "set wolf motives CANARY", "invoke wolf canary")
    assert session.roll_from_sheet(4, 15, by=session.gm, who=wolf, tick=["nose"], roll={"advantage": 1}) == 20
    assert (session.get_field("roll", "total"), session.get_pools()) == (20, (2, 0, 3))
    assert ["Invoked", 2] in session.gm.evaluate_script("fake.modifiers")
    assert "CANARY" not in session.alice.dump_client_data()


def test_damage_fate_and_private_rolls_are_not_journalled(create_environment):
    session = FoundryborneSession(create_environment, automation=True)
    session.run_lines("invoke ana ferry")
    assert session.roll_from_sheet(5, kind="DamageRoll") == session.roll_from_sheet(5, kind="FateRoll") == 6
    assert session.roll_from_sheet(9, 4, skips={"createMessage": True, "resources": True}) == 14
    assert (session.get_field("ana", "held"), session.get_pools()) == (3, (1, 0, 1))

    session.run_lines("release ana")
    session.roll_from_sheet(4, 9, whisper=[session.world.get_user_id("GM")])
    session.wait_for_fields("table", fear=2)
    assert (session.list_roll_entries(), session.get_pools()) == ([], (2, 0, 2))


def test_message_is_journalled_once_with_two_gms_and_a_reload(create_environment):
    session = FoundryborneSession(create_environment)
    session.environment.open_paired_tab("Co-GM")
    second_tab = session.environment.open_tab("Alice")
    run_macro_line(second_tab, "who party")
    session.roll_from_sheet(9, 4)
    for tab in (session.gm, session.alice):
        tab.reload_page()
    (message,) = [
        message for message in session.world.list_documents("ChatMessage") if message["type"] == "dualityRoll"
    ]
    session.world.update_document(f"ChatMessage.{message['_id']}", {"flavor": "Edited"}, by="Alice")
    session.wait_until_synced()
    assert (len(session.list_roll_entries()), session.get_pools()) == (1, (3, 0, 1))


def test_roll_without_a_daemon_is_not_journalled_and_keeps_the_held_bonus(create_environment):
    session = FoundryborneSession(create_environment, automation=True)
    session.run_lines("invoke ana ferry")
    session.environment.daemon.kill()
    session.alice.wait_until(f"{API}.send({{ type: 'status' }}).then((response) => response.code === 'offline')")
    assert (
        session.alice.evaluate_script(
            "(uuid) => { fake.dice = [9, 4]; return fake.rollFromSheet(uuid, {}); }", session.ana
        )
        == 14
    )
    assert "did not get this roll" in json.dumps(session.alice.list_notifications())
    session.gm.wait_until(lambda: session.get_sheet_pools() == (2, 0, 1))
    assert (session.gloam("get ana held"), session.gloam("get ana hope")) == ("3", "1")


def test_without_a_mirror_each_side_updates_its_own_pools(create_environment):
    session = FoundryborneSession(create_environment, automation=True, settings="")
    session.roll_from_sheet(4, 9, tick=["pilot"])
    session.gm.wait_until("fake.writeCount")
    assert session.get_pools() == (1, 0, 2)


@pytest.mark.parametrize("settings", [PRESET, ""], ids=["mirrored", "unmirrored"])
def test_dead_defeated_or_unconscious_roller_pays_costs_and_gets_no_reward(create_environment, settings):
    session = FoundryborneSession(create_environment, automation=True, settings=settings)
    for status in ("dead", "defeated", "unconscious"):
        effect = session.world.create_document(
            "ActiveEffect", {"name": status, "statuses": [status]}, parent=session.ana
        )
        session.roll_from_sheet(9, 4)
        session.roll_from_sheet(4, 9)
        session.roll_from_sheet(5, 5, costs=[{"key": "stress", "value": 1}])
        session.world.delete_document(effect)
    session.gm.wait_until(lambda: session.get_sheet_pools() == (2, 3, 1))
    assert (len(session.list_roll_entries()), session.get_pools()) == (9, (2, 3, 1))


def test_npcs_critical_and_success_match_the_system(create_environment):
    session = FoundryborneSession(create_environment)
    wolf = session.link_npc("Wolf", "adversary", criticalThreshold=11)
    storm = session.link_npc("Storm", "environment")
    for actor, faces, options, expected_side in [
        (wolf, [11], {}, "critical"),
        (wolf, [10], {}, "none"),
        (wolf, [3, 12], {"roll": {"advantage": 1}}, "critical"),
        (wolf, [12], {"faces": 12}, "critical"),
        (wolf, [19], {"actionType": "reaction"}, "none"),
        (storm, [20], {}, "none"),
        (storm, [20], {"actionType": "reaction"}, "critical"),
    ]:
        session.roll_from_sheet(*faces, by=session.gm, who=actor, targets=[{"evasion": 30}], **options)
        assert session.get_field("roll", "with") == expected_side
        assert (
            session.get_field("roll", "success")
            == session.gm.evaluate_script("fake.success")
            == (expected_side == "critical")
        )
    session.roll_from_sheet(2, by=session.gm, who=wolf, targets=[{"evasion": 30}], roll={"difficulty": 0})
    assert session.get_field("roll", "success") is session.gm.evaluate_script("fake.success") is True
