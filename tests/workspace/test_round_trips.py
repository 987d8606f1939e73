"""Every reachable state of every game survives a round trip through files, an export or CSV."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError
from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.transfer.csv_format import format_actor_csv
from gloaming.workspace.transfer.exporter import build_export_files, write_export
from tests.support.import_files import read_csv_rows
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.on_disk_campaign import OnDiskCampaign

parametrize_games_and_seeds = pytest.mark.parametrize(
    ("game", "seed"), [(game, seed) for game in list_game_names() for seed in range(3)]
)


def list_unplayed_actors(campaign):
    """Return the actors of `campaign` as they would be without the effects of play."""
    with campaign.open_campaign() as opened, opened.open_view(GM) as play:
        return [play.game.reset_actor(play, actor) for actor in play.actors()]


@parametrize_games_and_seeds
def test_reachable_states_pass_validation_and_clones_restore_them(tmp_path, game, seed):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", game)
    for batch_index in range(6):
        campaign.run_random_commands(seed * 100 + batch_index, 15)
        assert campaign.list_validation_issues() == {}
        clone = campaign.clone_campaign(tmp_path / f"clone-{batch_index}")
        assert clone.get_entities() == campaign.get_entities()
        assert all(
            clone.read_document(path.stem) == campaign.read_document(path.stem)
            for path in campaign.paths.actors.iterdir()
        )
    clone.run_random_commands(seed, 15)
    assert (clone.list_validation_issues(), clone.get_warning_text()) == ({}, "")


@parametrize_games_and_seeds
def test_export_is_unchanged_by_import_round_trip(tmp_path, game, seed):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", game)
    campaign.run_random_commands(seed, 60)
    expected, output_directory = campaign.export_actors(), tmp_path / "export"
    output_directory.mkdir()
    write_export(output_directory, build_export_files(expected, output_directory).items())
    from_directory, from_file = campaign.create_empty_copy(tmp_path / "a"), campaign.create_empty_copy(tmp_path / "b")
    from_directory.import_files(output_directory)
    from_file.import_text(json.dumps(expected), "all.json")
    assert from_directory.export_actors() == from_file.export_actors() == expected
    assert from_directory.import_files(output_directory).entry is None

    campaign.run_line(
        "advance 2d", "end chapter", "remove ana" if "Ana" in campaign.get_field("all", "name") else "sunset"
    )
    campaign.import_files(output_directory, table=True)
    assert campaign.export_actors() == expected


@parametrize_games_and_seeds
def test_actor_csv_round_trips_and_reimport_changes_nothing(tmp_path, game, seed):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", game)
    campaign.run_random_commands(seed, 60)
    text = format_actor_csv(campaign.export_actors("rows"))
    assert campaign.import_text(text).entry is None
    empty_campaign = campaign.create_empty_copy(tmp_path / "empty")
    assert empty_campaign.import_text(text, force=game == "hexenstein").value["ignored_columns"] == []
    assert format_actor_csv(empty_campaign.export_actors("rows")) == text
    assert list_unplayed_actors(empty_campaign) == list_unplayed_actors(campaign)


#: By game, the arguments of `new` that hold free text, each with the format of a value or of a list of them.
TEXT_ARGUMENTS = {
    "carrington": {"archetype": "{}", "flaw": "{}", "aspect": ["{}"], "ability": ["{}=good"]},
    "daggerheart": {"class": "{}", "motives": "{}", "background": ["{}"], "experience": ["{}:3"]},
    "hexenstein": {},
    "lens": {"ability": ["{} (mind, d10, master)"], "faction": ["{} 2d6"]},
    "pairs": {},
}
AWKWARD_TEXTS = ("name", "Total", "npc", "None", "n/a", "-", "—", "---", "#N/A", "'=1", "a; b|c", "x +2, y", "(a), 1d6")


@pytest.mark.parametrize("game", TEXT_ARGUMENTS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_text_survives_an_actor_csv(game, data):
    texts = st.sampled_from(AWKWARD_TEXTS) | st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=8)
    original, copy = InMemoryCampaign(load_game(game)), InMemoryCampaign(load_game(game))
    for _ in range(3):
        command = {"type": "new", "npc": True, "name": data.draw(texts), "group": [data.draw(texts)]}
        for name, form in TEXT_ARGUMENTS[game].items():
            text = data.draw(texts)
            command[name] = [form[0].format(text)] if isinstance(form, list) else form.format(text)
        with suppress(CommandRefusedError):
            original.send_command(command)
    rows = read_csv_rows(game, format_actor_csv(original.send_command({"type": "export", "form": "rows"}).value))
    copy.send_envelope(CommandEnvelope(command={"type": "import", "rows": msgspec.to_builtins(rows)}))
    assert list_unplayed_actors(copy) == list_unplayed_actors(original)


def test_lens_csv_holds_abilities_factions_and_progress_but_no_withering(create_campaign, tmp_path):
    campaign, copy = create_campaign("lens"), OnDiskCampaign(tmp_path / "copy", "lens")
    campaign.run_line("new Mira --body 12 --mind 10 --spirit 14 --luck 8", "end session", "set mira xp 3")
    campaign.run_line("ability mira Climbing body --training master", 'faction mira "Lantern Guild" 4d6')
    campaign.run_line("apply mira grievous-wound", "advance 2d", "expect mira body.max 10")
    assert copy.import_text(format_actor_csv(campaign.export_actors("rows"))).value["ignored_columns"] == []
    copy.run_line(
        'expect mira abilities "Climbing (Body, d8, Master)" factions "Lantern Guild 4d6"',
        "expect mira body.max 12 body.withered 0 grievous-wound 0 xp 3 veteran yes",
    )


def test_pairs_csv_keeps_a_body_type_whose_score_is_at_a_limit(create_campaign, tmp_path):
    campaign, copy = create_campaign("pairs"), OnDiskCampaign(tmp_path / "copy", "pairs")
    campaign.run_line("new Kit --body-type powerful", "set kit str 1")
    copy.import_text(format_actor_csv(campaign.export_actors("rows")))
    copy.run_line("expect kit str 1 body-type Powerful")


CUSTOM_SETTINGS = """rules = "hexenstein"
sun = "manual"
[house]
long_rest = "10m"
vitality_armor_cap = 20
[meters.grit]
max = 3
refresh = ["scene"]
[conditions.undead]
indefinite = true
"""


@pytest.mark.parametrize("is_directory", [False, True])
def test_json_export_carries_the_settings(campaign, create_campaign, tmp_path, is_directory):
    campaign.paths.settings.write_text(CUSTOM_SETTINGS, encoding="utf-8")
    campaign.run_line("new Cy --vitality 15", "set cy grit 1", "apply cy undead")
    expected, path = campaign.export_actors(), tmp_path / "export"
    if is_directory:
        path.mkdir()
        write_export(path, build_export_files(expected, path).items())
    else:
        path.write_text(json.dumps(expected), encoding="utf-8")
    copy = create_campaign("hexenstein")
    copy.import_files(path)
    assert (copy.export_actors(), copy.get_entities()) == (expected, campaign.get_entities())
    assert 'long_rest = "10m"' in copy.paths.settings.read_text(encoding="utf-8")
    copy.run_line("house long_rest 7m")
    assert "--table takes house.long_rest" in copy.import_files(path).story.headline
    copy.import_files(path, table=True)
    assert copy.export_actors() == expected


def test_csv_export_keeps_custom_maximums_and_permanent_traits(campaign, tmp_path):
    campaign.paths.settings.write_text(CUSTOM_SETTINGS, encoding="utf-8")
    campaign.run_line("set ana grit.max 5", "apply ana undead")
    copy = campaign.create_empty_copy(tmp_path / "copy")
    copy.import_text(format_actor_csv(campaign.export_actors("rows")))
    copy.run_line("expect ana grit 5 undead 1", "expect bo grit 3 undead 0")


def test_meters_and_conditions_removed_from_settings_pass_validation(campaign, tmp_path):
    original_text = campaign.paths.settings.read_text(encoding="utf-8")
    campaign.paths.settings.write_text(
        f"{original_text}\n[meters.grit]\nmax = 3\n[conditions.cold]\n", encoding="utf-8"
    )
    campaign.run_line("apply ana cold")
    campaign.paths.settings.write_text(original_text, encoding="utf-8")
    campaign.edit_document("ana", gloom=True)
    assert campaign.get_field("ana", "gloom") == "yes"
    assert (campaign.get_warning_text(), campaign.list_validation_issues()) == ("", {})
    assert campaign.clone_campaign(tmp_path / "clone").get_field("ana", "cold") == "1"


def test_clone_with_wall_clock_has_equal_entities(campaign, tmp_path):
    campaign.paths.settings.write_text('rules = "hexenstein"\nclock = "wall"\ntimezone = "UTC"\n', encoding="utf-8")
    campaign.run_line("hit bo 9")
    clone = campaign.clone_campaign(tmp_path / "clone")
    assert (clone.list_validation_issues(), clone.get_entities()) == ({}, campaign.get_entities())
