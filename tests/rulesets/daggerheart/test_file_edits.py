"""An edit of an actor's file has the consequences of the same command."""

from tests.support.on_disk_campaign import OnDiskCampaign


def test_edited_stress_changes_vulnerable(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "daggerheart")
    campaign.run_line("new Ana")
    for stress, expected in ((6, "1"), (5, "0")):
        meters = campaign.read_document("ana")["meters"] | {"stress": {"value": stress, "max": 6}}
        campaign.edit_document("ana", meters=meters)
        assert campaign.get_field("ana", "vulnerable") == expected


def test_group_emptied_by_an_edit_stays_known(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "daggerheart")
    campaign.run_line("new Ana --group crew")
    campaign.edit_document("ana", groups=[])
    assert campaign.get_field("group:crew", "name") == ""


def test_hold_without_an_owner_does_not_block_the_end_of_a_scene(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "daggerheart")
    campaign.run_line("new Ana", "aspect add Fog", "invoke ana fog")
    campaign.edit_document("table", pieces=campaign.read_document("ana")["pieces"])
    campaign.run_line("end scene")
    assert campaign.get_field("ana", "hope") == "2"
