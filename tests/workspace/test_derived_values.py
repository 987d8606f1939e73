"""The values that Foundryborne and dnd5e derive from an actor's source data. The test actors are fictional."""

import json

import pytest

from gloaming.errors import GloamingError
from gloaming.foundry.actor_data import extract_creation_fields, extract_meter_maximums, prepare_actor
from gloaming.foundry.html_text import extract_public_paragraphs
from gloaming.rulesets import load_game
from tests.support.import_files import SAMPLE_DIRECTORY, build_foundry_actor

STRESS, HOPE = "system.resources.stress.max", "system.resources.hope.max"


def read_actor(game_name, data):
    """Return the arguments and maximums that an import reads from `data`, and what they leave out."""
    game = load_game(game_name)
    prepared, omissions = prepare_actor(game, game.house_type(), data)
    return extract_creation_fields(game, prepared) | extract_meter_maximums(game, prepared), omissions


def build_effect(*changes, system=(), **overrides):
    """Return an active effect whose `changes` are each a path, a type and a value. By default it adds a Stress slot."""
    changes = [
        dict(zip(("key", "type", "value", "phase"), change, strict=False)) for change in changes or [(STRESS, "add", 1)]
    ]
    return {"name": "Boon", "transfer": True, "system": {"changes": changes, **dict(system)}} | overrides


def build_item(item_type="feature", effect=None, **system):
    """Return an item of `item_type` with the data `system` and one effect."""
    return {"name": "Gift", "type": item_type, "system": system, "effects": [effect or build_effect()]}


def build_levels(*selections):
    """Return the level data of an actor who has made `selections`, each a type and its data."""
    selections = [{"type": kind, "value": 1, "data": data} for kind, data in selections]
    return {"level": {"current": 5}, "levelups": {"2": {"selections": selections}}}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("level-ups.json", 'experiences "Lock Keeper:3" stress 0 stress.max 7 hope 2 hope.max 5'),
        ("item-effect.json", "stress.max 7 hope.max 6"),
        ("biography-questions.json", 'background "Raised on a grain barge." connections ""'),
        ("biography-link.json", 'background "Owes money to Mother Sedge."'),
        ("difficulty-zero.json", "difficulty none"),
    ],
)
def test_sample_imports_with_the_values_on_its_sheet(create_campaign, name, expected):
    campaign = create_campaign("daggerheart")
    assert campaign.import_files(SAMPLE_DIRECTORY / name).warnings == []
    campaign.run_line(f"expect all {expected}")


SUBCLASS = {"name": "Guard", "type": "subclass", "system": {"featureState": 2}}
LOW_HOPE = {"type": "dataCompare", "key": "system.resources.hope.value", "comparator": "less"}


@pytest.mark.parametrize(
    ("items", "expected_slots"),
    [
        ([build_item(effect=build_effect(disabled=True))], 6),
        ([build_item(effect=build_effect(transfer=False))], 6),
        ([build_item(effect=build_effect(duration={"expired": True}))], 6),
        ([build_item(effect=build_effect(type="ephemeral"))], 6),
        ([build_item("armor", equipped=False)], 6),
        ([build_item("armor", equipped=True)], 7),
        ([build_item("domainCard", inVault=True)], 6),
        ([build_item("domainCard", inVault=True, vaultActive=True)], 7),
        ([build_item("domainCard", domain="bone", domainTouched=2)], 6),
        ([build_item("domainCard", domain="bone", domainTouched=2)] * 2, 8),
        ([SUBCLASS, build_item(granter={"type": "subclass", "identifier": "specialization"})], 7),
        ([SUBCLASS, build_item(granter={"type": "subclass", "identifier": "mastery"})], 6),
        ([SUBCLASS, build_item(originItemType="subclass", identifier="foundation", multiclassOrigin=True)], 6),
        ([build_item(effect={"changes": [{"key": STRESS, "mode": 5, "value": "9"}]})], 9),
        ([build_item(effect=build_effect((STRESS, "downgrade", 10), (STRESS, "add", 1), (STRESS, "multiply", 2)))], 10),
        ([build_item(effect=build_effect((STRESS, "subtract", "@stacks"), system={"stacking": {"value": 2}}))], 4),
        ([build_item(effect=build_effect((STRESS, "add", "ceil(@tier / 2) + ITEM.@system.size")), size=1)], 9),
        ([build_item(effect=build_effect(system={"conditionals": [LOW_HOPE | {"value": "3"}]}))], 7),
        ([build_item(effect=build_effect(system={"conditionals": [LOW_HOPE | {"value": "2"}]}))], 6),
    ],
)
def test_only_active_effects_change_stress_slots(items, expected_slots):
    data = build_foundry_actor({"levelData": build_levels(), "resources": {"hope": {"value": 2}}}, items=items)
    values, omissions = read_actor("daggerheart", data)
    assert (values["stress.max"], omissions) == (str(expected_slots), [])


@pytest.mark.parametrize("formula", ["1d4", "ORIGIN.@tier", "@system.proficiency", "9**9**9", "1/0", "open(1)", None])
def test_effect_that_cannot_be_evaluated_is_named(formula):
    values, omissions = read_actor(
        "daggerheart", build_foundry_actor({}, effects=[build_effect((STRESS, "add", formula))])
    )
    assert (values["stress.max"], omissions) == ("6", ["the effect Boon"])


def test_scars_count_between_initial_and_final_effects():
    def read_hope(phase):
        data = build_foundry_actor({"scars": 2}, effects=[build_effect((HOPE, "override", 8, phase))])
        return read_actor("daggerheart", data)[0]["hope.max"]

    assert (read_hope("initial"), read_hope("final")) == ("6", "8")


def test_each_actor_type_has_its_own_defaults():
    types = ("character", "companion", "adversary", "environment")
    values = [read_actor("daggerheart", build_foundry_actor({}, actor_type))[0] for actor_type in types]
    assert [value.get("stress.max") for value in values] == ["6", "3", "0", None]
    assert [value.get("difficulty") for value in values] == [None, None, None, 11]


def test_hope_counts_the_house_rule_and_the_companion(create_campaign):
    campaign = create_campaign("daggerheart")
    campaign.run_line("house max_hope 8")
    ranger = build_foundry_actor({"companion": "Actor.Owl1", "scars": 2, "resources": {"hope": {"value": 2}}})
    system = {
        "experiences": {"a": {"name": "Silent", "value": 2}},
        "levelData": build_levels(("hope", []), ("experience", [])),
    }
    (warning,) = campaign.import_text(json.dumps(ranger), "a.json").warnings
    assert "Ana (any Hope slot from its companion" in warning
    campaign.import_text(
        json.dumps([ranger, build_foundry_actor(system, "companion", name="Owl", _id="Owl1")]), "a.json"
    )
    campaign.run_line("expect ana hope.max 7", "expect owl experiences Silent:3 stress.max 3")


def test_live_sheet_is_read_without_deriving_its_values_again():
    game, biography = load_game("daggerheart"), {"background": "<p><b>Why?</b></p><p>For @UUID[Actor.a]{Wen}.</p>"}
    sheet = {
        "type": "adversary",
        "system": {"difficulty": 0, "biography": biography, "resources": {"stress": {"max": 7}}},
    }
    assert extract_creation_fields(game, sheet) == {"name": None, "npc": True, "background": ["For Wen."]}
    assert extract_meter_maximums(game, sheet) == {"stress.max": "7"}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Who fed you?</p><p>Who fed you? The miller.</p>", ["The miller."]),
        ("<p><strong>You fled. From what?</strong> A debt.</p><br><p><b>Why? A dare.</b></p>", ["A debt.", "A dare."]),
        ("<p><strong>The call:</strong> Why did you enlist?</p><p><b>Early years</b></p>", []),
        ("<p><b>Fears fire.</b></p><p>Keeps asking: why me?</p>", ["Fears fire.", "Keeps asking: why me?"]),
        ("<table><tr><th>Debts</th></tr><tr><td>Wen</td><td>Odo</td></tr></table><style>p{}</style>", ["Wen", "Odo"]),
        ("Deals [[/r 1d6[fire]]]{burns} or [[/r 2d4]] to @Actor[Old Wen]", ["Deals burns or 2d4 to Old Wen"]),
        ("<p>Owes @UUID[Actor.abcdefghijklmnop]</p><p>@Embed[Item.abcdefghijklmnop]</p>", ["Owes …"]),
        ("<p>Writes to wen@mill [rarely]</p>", ["Writes to wen@mill [rarely]"]),
    ],
)
def test_biography_yields_only_statements(markup, expected):
    assert extract_public_paragraphs(markup, ["Who fed you?"]) == expected


@pytest.mark.parametrize(
    ("item_system", "copy", "expected_score"),
    [
        ({"equipped": True, "attunement": "required", "attuned": True}, None, 16),
        ({"equipped": True, "attunement": "required", "attuned": False}, None, 14),
        ({"equipped": False}, None, 14),
        ({"equipped": True, "attunement": 2}, {"disabled": False}, 16),
        ({"equipped": True, "attunement": 2}, {"disabled": True}, 14),
    ],
)
def test_dnd5e_score_counts_each_active_item_once(item_system, copy, expected_score):
    effect = build_effect(("system.abilities.con.value", "add", "2"))
    data = build_foundry_actor(
        {"abilities": {"con": {"value": 14}}},
        items=[build_item("equipment", effect, **item_system) | {"_id": "belt"}],
        effects=[effect | copy | {"origin": "Actor.a.Item.belt"}] if copy else [],
    )
    assert read_actor("pairs", data)[0]["con"] == expected_score


def test_actor_that_cannot_be_a_character_is_skipped_and_named(create_campaign):
    campaign = create_campaign("pairs")
    (warning,) = campaign.import_files(SAMPLE_DIRECTORY / "with-vehicle").warnings
    assert warning == "Skipped Hay Cart (with-vehicle/cart.json: a vehicle is not a character)."
    light, blank, rat = (
        build_foundry_actor({"abilities": {"str": {"value": score}}}, "npc", name=name)
        for name, score in (("Light", 0), ("Blank", None), ("Rat", 2))
    )
    with pytest.raises(GloamingError, match=r"a\.json: new str: expected a whole number of at least 1"):
        campaign.import_text(json.dumps(light), "a.json")
    earlier_entry = campaign.run_line("sunset").entry
    response = campaign.import_text(json.dumps([light, blank, rat]), "a.json")
    assert "Skipped Light (a.json, item 1: " in response.story.headline and "Skipped Blank" in response.warnings[0]
    rat_id = campaign.get_field("rat", "id")
    campaign.run_line(f"undo {earlier_entry}", f"expect rat id {rat_id}")
    assert campaign.get_field("all", "name") == "Rat,Wren Tully"
