"""The three-way merge of mirrored values when a tab connects."""

import pytest

from tests.support.fake_tab import GM, build_actor, build_player

HEALTH, HEALTH_MAX = "system.health.value", "system.health.max"
FEAR = "daggerheart.ResourcesFear"


@pytest.fixture
def served_campaign(hexenstein):
    """A campaign whose Ana has 4 Vitality and is linked to an actor. No tab is connected."""
    served_campaign = hexenstein('[mirror]\nvitality = "system.health"')
    served_campaign.connect_tab(build_actor("Ana")).link_actor("Ana")
    served_campaign.close()
    return served_campaign


def reconnect_tab(served_campaign, health, base, health_max=4, **fields):
    """Return a new tab in which Ana has `health` of `health_max`, and the merge base `base` unless it is None."""
    served_campaign.close()
    written = {} if base is None else {HEALTH: base, HEALTH_MAX: 4}
    return served_campaign.connect_tab(
        build_actor("Ana", **{"values": {HEALTH: health, HEALTH_MAX: health_max}, "written": written} | fields)
    )


def get_outcome(tab):
    """Return Ana's Vitality, the value sent to Foundry, the number of prompts and the number of applied edits."""
    edit_count = sum(entry["verb"] == "foundry-edit" for entry in tab.list_entries())
    sent_value = tab.desired_states["Actor.Ana"].get("values", {}).get(HEALTH)
    return tab.get_field("ana vitality"), sent_value, len(tab.sync_status["questions"]), edit_count


@pytest.mark.parametrize(
    ("daemon_value", "foundry_value", "base", "expected"),
    [
        pytest.param(4, 4, 4, (4, 4, 0, 0), id="unchanged"),
        pytest.param(2, 4, 4, (2, 2, 0, 0), id="daemon changed"),
        pytest.param(4, 3, 4, (3, 3, 0, 1), id="foundry changed"),
        pytest.param(4, "3", 4, (3, 3, 0, 1), id="foundry changed, as text"),
        pytest.param(4, 9, 4, (4, None, 1, 0), id="foundry changed against the rules"),
        pytest.param(2, 2, 4, (2, 2, 0, 0), id="both changed alike"),
        pytest.param(2, 3, 4, (2, None, 1, 0), id="both changed"),
        pytest.param(2, 3, None, (2, None, 1, 0), id="first link"),
        pytest.param(2, 10, None, (2, 2, 0, 0), id="first link at the default"),
    ],
)
def test_three_way_merge_outcomes(served_campaign, daemon_value, foundry_value, base, expected):
    served_campaign.gloam(f"set ana vitality {daemon_value}")
    assert get_outcome(reconnect_tab(served_campaign, foundry_value, base, defaults={HEALTH: 10})) == expected


def test_maximum_edited_while_disconnected_prompts_the_gm_and_the_value_is_applied(served_campaign):
    tab = reconnect_tab(served_campaign, 3, 4, health_max=5)
    (prompt,) = tab.sync_status["questions"]
    assert "Only the GM may change a maximum" in prompt["text"]
    assert (tab.get_field("ana vitality"), tab.get_field("ana vitality.max")) == (3, 4)
    assert tab.get_flag("Actor.Ana")["written"] == {HEALTH: 3, HEALTH_MAX: 4}


def test_conflicts_are_resolved_separately_and_a_rejected_resolution_stays_pending(served_campaign):
    tab = reconnect_tab(served_campaign, 5, 4, health_max=5)
    max_id, points_id = (prompt["id"] for prompt in tab.sync_status["questions"])
    assert "at most 4" in tab.send_and_sync("choose", question=points_id, choice="foundry")["warnings"][0]
    for prompt_id, expected in ((max_id, (4, 5, 1)), (points_id, (5, 5, 0))):
        assert tab.send_and_sync("choose", question=prompt_id, choice="foundry")["warnings"] == []
        assert (
            tab.get_field("ana vitality"),
            tab.get_field("ana vitality.max"),
            tab.sync_status["conflict_count"],
        ) == expected
    assert tab.send_and_sync("choose", question=points_id, choice="gloaming")["code"] == "unknown"


@pytest.mark.parametrize("is_live", [True, False], ids=["live", "disconnected"])
@pytest.mark.parametrize(("foundry_value", "expected"), [(2, (4, 4, 0, 1)), (1, (4, None, 1, 1))])
def test_accepted_edit_is_not_applied_twice_if_its_base_was_never_stored(
    served_campaign, is_live, foundry_value, expected
):
    tab = served_campaign.open_connection(foundry={"world": "mill", "user": GM})
    document = build_actor("Ana", values={HEALTH: 4 if is_live else 2}, written={HEALTH: 4})
    tab.world_snapshot, tab.acknowledges_syncs = {"documents": [document]}, False
    tab.process_pending_frames()
    if is_live:
        tab.send_and_sync("edit", user=build_player("Actor.Ana"), uuid="Actor.Ana", values={HEALTH: 2})
    served_campaign.restart_daemon()
    served_campaign.gloam("heal ana 2")
    assert get_outcome(reconnect_tab(served_campaign, foundry_value, 4)) == expected


def test_accepted_edit_is_recorded_only_until_its_base_is_stored(served_campaign):
    tab = reconnect_tab(served_campaign, 4, 4)
    tab.acknowledges_syncs = False
    tab.send_and_sync("edit", user=GM, uuid="Actor.Ana", values={HEALTH: 2})
    entry_number = tab.run_line("heal ana 2")["entry"]
    tab.send_frame("synced", entry=entry_number, unwritten=["Actor.Ana"])
    tab.process_pending_frames()
    assert get_outcome(reconnect_tab(served_campaign, 2, 4)) == (4, 4, 0, 1)
    assert get_outcome(reconnect_tab(served_campaign, 2, 4)) == (2, 2, 0, 2)


def test_base_is_trusted_only_with_a_matching_signature(served_campaign):
    signature = reconnect_tab(served_campaign, 4, 4).get_flag("Actor.Ana")["signature"]
    served_campaign.gloam("hit ana 2")
    assert get_outcome(reconnect_tab(served_campaign, 4, 4, signature=signature)) == (2, 2, 0, 0)
    # If this base were trusted, the stale 4 would be treated as an owner's edit.
    assert get_outcome(reconnect_tab(served_campaign, 4, 2, signature=signature)) == (2, None, 1, 0)
    assert get_outcome(reconnect_tab(served_campaign, 4, 2, signature=signature, requested={HEALTH: 4})) == (
        2,
        None,
        1,
        0,
    )


@pytest.mark.parametrize("written", [7, "text", [4], None, {HEALTH: "many"}, {HEALTH: {"value": 4}}])
def test_malformed_base_is_treated_as_missing(served_campaign, written):
    tab = reconnect_tab(served_campaign, 3, 4, written=written)
    assert get_outcome(tab) == (4, None, 1, 0)
    assert "never been in sync" in tab.sync_status["questions"][0]["text"]


def test_world_setting_uses_the_same_merge_as_an_actor(serve_campaign):
    served_campaign = serve_campaign("daggerheart", "new Ana", '[mirror]\npreset = "foundryborne"')
    for line, foundry_value, written, expected in (
        ("status", 0, {}, (1, {FEAR: 1}, 0)),
        ("set table fear 3", 1, {FEAR: 1}, (3, {FEAR: 3}, 0)),
        ("status", 5, {FEAR: 3}, (5, {FEAR: 5}, 0)),
        ("set table fear 6", 2, {FEAR: 5}, (6, {}, 1)),
    ):
        served_campaign.close()
        served_campaign.gloam(line)
        tab = served_campaign.connect_tab(settings={FEAR: foundry_value}, written=written)
        assert (
            tab.get_field("table fear"),
            tab.sync_frames[0]["settings"],
            len(tab.sync_status["questions"]),
        ) == expected


def test_gloaming_system_mirrors_all_pc_meters_and_no_npc_meters_by_default(hexenstein):
    tab = hexenstein("[meters.luck]\nmax = 3").connect_tab(
        build_actor("Ana"), build_actor("Goblin"), system="gloaming-system"
    )
    tab.link_actor("Ana")
    tab.link_actor("Goblin")
    assert (
        tab.desired_states["Actor.Ana"]["values"].items()
        >= {"system.meters.luck.max": 3, "system.meters.void.value": 2}.items()
    )
    assert "values" not in tab.desired_states["Actor.Goblin"]
    assert "written" not in tab.get_flag("Actor.Goblin")
    assert tab.sync_frames[-1]["bars"] == ["meters.vitality", "meters.psyche"]
