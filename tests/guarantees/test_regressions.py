"""Regression tests for bugs that users of similar tools have reported, and that no feature's own tests cover."""

from contextlib import closing

from tests.support.fake_tab import ServedCampaign, build_actor
from tests.support.foundry_environment import run_macro_line
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines


def test_end_of_scene_does_not_refill_chapter_boxes():
    campaign = InMemoryCampaign("carrington", *list_setup_lines("carrington"), "spend ana 2 boxes", "end scene")
    assert campaign.get_field("ana", "boxes") == "3"
    campaign.run_line("end chapter")
    assert campaign.get_field("ana", "boxes") == "5"


def test_a_second_bulk_clear_reports_no_change():
    campaign = InMemoryCampaign(
        "hexenstein", *list_setup_lines("hexenstein"), "apply party hexed --custom", "clear all --all"
    )
    response = campaign.run_line("clear all --all")
    assert (response.entry, response.story.headline) == (None, "Nothing to do.")


def test_two_foundry_actors_with_one_name_are_two_characters(gloam):
    with closing(ServedCampaign(gloam, "hexenstein", "new Ana")) as served_campaign:
        tab = served_campaign.connect_tab(
            build_actor("Ana"), build_actor("one") | {"name": "Guard"}, build_actor("two") | {"name": "Guard"}
        )
        for uuid in ("Actor.one", "Actor.two"):
            tab.send_and_sync("enrol", uuid=uuid, order={"command": {"type": "new", "name": "Guard", "vitality": 1}})
        tab.run_line("hit selected 1", selected=["Actor.two"])
        assert tab.run_line("get 'guard,guard 2' vitality")["value"] == {"Guard": 1, "Guard 2": 0}
        assert tab.get_flag("Actor.one")["id"] != tab.get_flag("Actor.two")["id"]


def test_reimport_preserves_unrelated_fields_of_a_foundry_actor(foundry_environment):
    gm_tab, world = foundry_environment.open_paired_tab(), foundry_environment.world
    ana = foundry_environment.wait_for_actor(gm_tab, "Ana", owner="Alice")
    world.update_document(
        ana, {"flags.other.kept": 1, "folder": world.create_document("Folder", {"name": "Party"}).split(".")[1]}
    )
    expected_document = world.get_document(ana)
    foundry_environment.gloam("export ../cast.json")
    run_macro_line(gm_tab, "spend ana 1 aether")
    gm_tab.wait_until(lambda: foundry_environment.get_meter_value(ana, "aether") == 3)
    foundry_environment.gloam("import ../cast.json")
    gm_tab.wait_until(lambda: foundry_environment.get_meter_value(ana, "aether") == 4)
    actual_document = world.get_document(ana)
    del expected_document["flags"]["gloaming"], actual_document["flags"]["gloaming"]
    assert actual_document == expected_document
