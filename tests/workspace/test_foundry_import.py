"""Importing Foundry's exports and unpacked packs. The test actors are fictional."""

import json

import pytest

from gloaming.errors import GloamingError
from gloaming.foundry.actor_data import extract_creation_fields
from gloaming.rulesets import load_game
from tests.support.import_files import build_foundry_actor
from tests.support.on_disk_campaign import OnDiskCampaign

HERON = {
    "name": "Marsh Heron",
    "type": "adversary",
    "_id": "HeronHeronHeron1",
    "_key": "!actors!HeronHeronHeron1",
    "items": [],
    "system": {
        "difficulty": 11,
        "motivesAndTactics": "Wait, spear the careless",
        "experiences": {"a": {"name": "Patient", "value": 3}},
        "resources": {"stress": {"value": 0, "max": 2}},
    },
}


def test_unpacked_pack_imports_adversaries_with_invokable_aspects(tmp_path):
    campaign, pack = OnDiskCampaign(tmp_path / "campaign", "daggerheart"), tmp_path / "pack"
    pack.mkdir()
    files = {
        "a.json": HERON,
        "b.json": HERON | {"_id": "HeronHeronHeron2"},
        "folder.json": {"name": "Marsh", "type": "Actor", "_key": "!folders!x"},
        "sword.json": {"name": "Sword", "type": "weapon", "system": {}, "effects": []},
        "notes.txt": "",
    }
    for name, data in files.items():
        (pack / name).write_text(json.dumps(data), encoding="utf-8")
    (warning,) = campaign.import_files(pack).warnings
    assert all(name in warning for name in ("folder.json", "sword.json", "notes.txt"))
    assert campaign.get_field("npcs", "name") == "Marsh Heron,Marsh Heron 2"
    assert campaign.import_files(pack).entry is None

    campaign.run_line("set table fear 2", 'roll "marsh heron" --invoke patient --invoke "spear the careless" --dice 10')
    campaign.run_line("expect roll total 15", "expect table fear 0", "expect npcs difficulty 11 stress.max 2")


def test_foundryborne_character_yields_class_ancestry_and_public_background():
    secret = '<section id="secret-1" class="secret"><section><p>CANARY</p></section><p>CANARY</p></section>'
    items = [
        {"type": "class", "name": "Rogue", "system": {"isMulticlass": True}},
        {"type": "class", "name": "Bard", "system": {}},
        {"type": "ancestry", "name": "Faun"},
    ]
    data = build_foundry_actor(
        {"biography": {"background": "<p>Ran &amp; <b>hid</b></p><p></p><p>Came back</p>" + secret}}, items=items
    )
    assert extract_creation_fields(load_game("daggerheart"), data) == {
        "name": "Ana",
        "npc": False,
        "class": "Bard",
        "ancestry": "Faun",
        "background": ["Ran & hid", "Came back"],
    }


def test_experience_bonus_is_parsed_separately_from_name():
    def extract_experiences(bonus):
        data = build_foundry_actor({"experiences": {"a": {"name": "Patient", "value": bonus}}})
        return extract_creation_fields(load_game("daggerheart"), data)["experience"]

    assert extract_experiences(3.0) + extract_experiences("+3") + extract_experiences(None) == [
        "Patient:3",
        "Patient:3",
        "Patient:2",
    ]
    with pytest.raises(GloamingError, match="The bonus of Patient is a whole number, not 'high'"):
        extract_experiences("high")


def test_mirrored_maximum_sets_pool_size():
    mirror = {"system.health.max": "vitality.max", "system.health.value": "vitality"}
    assert (
        extract_creation_fields(
            load_game("hexenstein"), build_foundry_actor({"health": {"value": 1, "max": 6}}), mirror
        )["vitality"]
        == 6
    )


SCORES = dict(zip(("str", "dex", "con", "int", "wis", "cha"), (15, 14, 13, 12, 10, 8), strict=True))
POOLS = {"Body": 14, "Mind": 12, "Spirit": 16, "Luck": 2}
ASPECTS = {"archetype": "Duelist", "mystery": "Locket", "flaw": "Proud"}


@pytest.mark.parametrize(
    ("game", "system", "expected"),
    [
        ("pairs", {"abilities": {name: {"value": score} for name, score in SCORES.items()}}, "str 15 agility 5"),
        ("hexenstein", {"attributes": {"Aether": {"value": "1", "max": "4"}, "void": {"value": 2}}}, "aether 4 void 2"),
        ("carrington", {"attributes": {name: {"value": text} for name, text in ASPECTS.items()}}, "boxes 5"),
        (
            "lens",
            {
                "groups": {"pools": {}},
                "attributes": {"pools": {name: {"max": maximum} for name, maximum in POOLS.items()}},
            },
            "body 14 luck 2",
        ),
    ],
)
def test_every_game_imports_foundry_actor(tmp_path, game, system, expected):
    campaign = OnDiskCampaign(tmp_path / "campaign", game)
    campaign.import_text(json.dumps(build_foundry_actor(system)), "fvtt-Actor-ana.json")
    campaign.run_line(f"expect party {expected}")
    assert campaign.import_text(json.dumps(build_foundry_actor(system)), "fvtt-Actor-ana.json").entry is None


@pytest.mark.parametrize("value", [None, "lots", True])
def test_non_numeric_pool_error_names_file_and_field(campaign, value):
    expected_entities = campaign.get_entities()
    with pytest.raises(GloamingError, match=r"theirs\.json: system\.attributes\.void\.value: It is a whole number"):
        campaign.import_text(json.dumps(build_foundry_actor({"attributes": {"void": {"value": value}}})), "theirs.json")
    document = campaign.read_document("ana") | {"meters": campaign.read_document("ana")["meters"] | {"void": value}}
    with pytest.raises(GloamingError, match=r"ours\.json: meters\.void: Expected"):
        campaign.import_text(json.dumps(document), "ours.json")
    assert campaign.get_entities() == expected_entities


def test_file_of_another_game_is_refused(campaign, tmp_path):
    expected_entities = campaign.get_entities()
    with pytest.raises(GloamingError, match=r"heron\.json: system: This actor is for daggerheart"):
        campaign.import_text(json.dumps(HERON), "heron.json")
    with pytest.raises(GloamingError, match=r"ana\.json: rules: This file is for lens"):
        campaign.import_files(OnDiskCampaign.create_with_actors(tmp_path / "other", "lens").get_document_path("ana"))
    assert campaign.get_entities() == expected_entities


def test_actor_without_known_fields_produces_warning(campaign):
    response = campaign.import_text(json.dumps(build_foundry_actor({"hp": 3}, "beast", name="Mule")), "mule.json")
    assert response.warnings == ["Found none of Hexenstein's fields for Mule, so only names were read."]
    assert campaign.get_field("mule", "seen") == "no"
