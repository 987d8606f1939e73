"""When triggers fire, for whom, in which order, and what a refusal or a limit leaves behind."""

import pytest

from gloaming.engine import limits
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE
from gloaming.engine.time.durations import DAY, HOUR
from gloaming.engine.views import build_table_view
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.triggers import format_trigger, list_fired_names

DECLARATIONS = "[meters.grit]\nmax = 9\n[conditions.chilled]\n[conditions.marked]\nstacks = true\n"
CAST = {
    "hexenstein": ("new Ana --aether 2 --void 2", "new Bo", "new Ogre --npc"),
    "lens": ("new Ana --body 14 --mind 12 --spirit 16 --luck 2", "new Bo --like ana"),
}


def create_campaign(*triggers, game="hexenstein"):
    """Return a campaign of `game` with a cast, and the `triggers` named a, b, c and so on."""
    harness = InMemoryCampaign(game, *CAST[game])
    tables = (format_trigger(chr(ord("a") + index), **keys) for index, keys in enumerate(triggers))
    harness.apply_settings(DECLARATIONS + "".join(tables))
    return harness


@pytest.mark.parametrize(
    ("on", "lines", "expected_stacks"),
    [
        ("sunrise", ["advance 2d"], "2,2,2"),
        ("sunset", ["sunset", "sunset"], "1,1,1"),
        ("scene", ["end chapter"], "1,1,1"),
        ("session", ["end scene", "end session"], "1,1,1"),
        ("long-rest", ["rest bo short", "rest ana long"], "1,0,0"),
        ("long-rest", ["rest ana --start", "advance 21m"], "4,0,0"),
        ("at:12:00", ["advance 47h59m"], "1,1,1"),
        ("every:5h", ["advance 3h", "advance 4h59m"], "1,1,1"),
        ("every:30d", ["advance 1y"], "12,12,12"),
        ("gained:chilled", ["apply ana chilled", "apply ana chilled"], "1,0,0"),
        ("gained:chilled", ["apply bo chilled --secret"], "0,1,0"),
        ("lost:chilled", ["apply party chilled --for 1h", "advance 9d"], "1,1,0"),
        ("gained:dead", ["hit ana 99", "advance 1h"], "1,0,0"),
        ("empty:grit", ["spend ana 9 grit", "set ana grit 0", "spend bo 8 grit"], "1,0,0"),
    ],
)
def test_event_fires_for_the_actors_that_it_happened_to(on, lines, expected_stacks):
    harness = create_campaign({"on": on, "run": ["apply event:who marked"]})
    for line in lines:
        harness.run_line(line)
    assert harness.get_field("all", "marked") == expected_stacks


def test_who_limits_the_actors_of_one_firing():
    harness = create_campaign({"on": "gained:chilled", "who": "party", "run": ["spend event:who 1 grit"]})
    assert list_fired_names(harness.run_line("apply ogre chilled")) == []
    assert list_fired_names(harness.run_line("apply all chilled")) == ["a"]
    assert harness.get_field("all", "grit") == "8,8,9"
    assert "only in the commands of a trigger" in harness.run_refused("spend event:who 1 grit").message


def test_triggers_fire_in_file_order_and_consequences_come_first():
    harness = create_campaign(
        {"on": "at:06:00", "run": ["apply ana chilled"]},
        {"on": "sunrise", "run": ["clear ana chilled"]},
        {"on": "gained:chilled", "run": []},
        {"on": "every:6h", "who": "ana"},
    )
    harness.run_line("advance 17h")
    assert list_fired_names(harness.run_line("advance 1h")) == ["a", "c", "b", "d"]


def test_a_loop_ends_after_one_firing_for_each_actor():
    harness = create_campaign(
        {"on": "gained:chilled", "run": ["clear event:who chilled", "apply event:who marked"]},
        {"on": "lost:chilled", "run": ["apply party chilled"]},
        {"on": "scene", "run": ["end scene"]},
    )
    assert list_fired_names(harness.run_line("apply ana chilled")) == ["a", "b", "a", "b"]
    assert harness.get_field("party", "marked") == "1,1"
    assert list_fired_names(harness.run_line("end scene")) == ["c"]


def test_a_rest_in_a_trigger_takes_no_time_and_follows_the_games_reaction():
    harness = create_campaign({"on": "sunset", "run": ["rest party long"]})
    harness.run_line("spend ana 1 void")
    expected_void = harness.get_field("ana", "void.max")
    harness.run_line("advance --to sunset")
    assert (harness.get_field("table", "time"), harness.get_field("ana", "void")) == ("18:00", expected_void)


@pytest.mark.parametrize(("game", "line"), [("hexenstein", "rest party long"), ("lens", "rest party")])
def test_a_trigger_may_remove_an_actor_during_its_rest(game, line):
    harness = create_campaign({"on": "at:12:03", "run": ["remove bo"]}, game=game)
    harness.run_line(line)
    assert harness.run_line("who party").value == ["Ana"]


def test_a_trigger_wakes_a_repeating_timer_that_had_no_effect():
    harness = create_campaign({"on": "lost:chilled", "run": ["set ana aether 0"]})
    for line in ("house short_rest_refreshes flux", "house long_rest_refreshes aether", "house long_rest 1h"):
        harness.run_line(line)
    for line in ("rest ana --start", "apply bo chilled --for 150m"):
        harness.run_line(line)
    assert list_fired_names(harness.run_line("advance 3h")) == ["a"]
    assert harness.get_field("ana", "aether") == harness.get_field("ana", "aether.max")


def test_a_refused_trigger_is_rolled_back_alone_and_reported():
    harness = create_campaign(
        {"on": "scene", "run": ["apply ana chilled", "spend ana 10 grit"]},
        {"on": "gained:chilled", "run": ["spend bo 2 grit"]},
        {"on": "scene", "run": ["spend bo 1 grit"]},
        {"on": "scene", "who": "nobody"},
    )
    headline = harness.run_line("end scene").story.headline
    assert "Trigger a was refused. `spend ana 10 grit`: Ana has 9 Grit and needs 10." in headline
    assert "Trigger d was refused. who: There is no character called 'nobody'." in headline
    assert [harness.get_field(*field) for field in (("ana", "chilled"), ("bo", "grit"), ("table", "scene"))] == [*"082"]
    assert harness.run_line("triggers").value[0].latest.refusal.startswith("`spend ana 10 grit`")


def test_a_firing_is_part_of_its_cause_in_a_dry_run_undo_and_why():
    harness = create_campaign({"on": "sunrise", "run": ["spend party 2 grit"]})
    expected_entities = harness.get_entities()
    assert list_fired_names(harness.run_line("advance 1d --dry-run")) == ["a"]
    assert harness.get_entities() == expected_entities
    harness.run_line("advance 1d")
    assert harness.run_line("why ana grit").value["entries"][-1].triggers == ["a"]
    assert harness.run_line("why ana gloom").value["entries"][-1].triggers == []
    (status,) = harness.run_line("triggers").value
    assert (status.next, status.latest.time) == ("day 3 06:00", "day 2 06:00")
    harness.run_line("undo")
    assert harness.get_entities() == expected_entities
    assert harness.run_line("triggers").value[0].latest is None


def list_trigger_rolls(harness, number):
    """Return the dice of each roll that a trigger made in the current revision of entry `number`."""
    return [event.roll.dice for event in harness.campaign.journal.get_entry(number).events if hasattr(event, "roll")]


def test_each_firing_keeps_its_dice_through_corrections():
    harness = create_campaign({"on": "sunrise", "run": ["roll ana body --vs 5"]}, game="lens")
    first_number, number = (harness.run_line(line).entry for line in ("advance 1h", "advance 4d"))
    rolls = list_trigger_rolls(harness, number)
    assert (len(rolls), len(set(rolls))) == (4, 3)
    harness.run_line(f"undo {first_number}")
    assert list_trigger_rolls(harness, number) == rolls
    harness.run_line(f"amend {number} advance 2d")
    assert list_trigger_rolls(harness, number) == rolls[:2]
    harness.run_line("undo")
    assert list_trigger_rolls(harness, number) == rolls
    harness.run_line(f"amend {number} advance 5d")
    assert list_trigger_rolls(harness, number)[:-1] == rolls


def test_given_dice_never_feed_a_trigger():
    harness = create_campaign({"on": "rest", "run": ["roll ana body --vs 5"]}, game="lens")
    assert harness.run_refused("rest ana --dice " + ",".join("1" * 15)).code == "dice"
    assert list_fired_names(harness.run_line("rest ana --dice " + ",".join("1" * 12))) == ["a"]


def test_players_see_a_triggers_public_effects_and_nothing_else():
    harness = create_campaign(
        {"on": "empty:grit", "run": ["hit ogre 1", "apply ana chilled --secret", "set bo grit 1"]}
    )
    response = harness.run_line("spend ana 9 grit", harness.create_player("Ana"))
    assert [(event.name, event.field) for event in response.events[1:]] == [("Ana", "grit"), ("Bo", "grit")]
    assert (harness.get_field("ogre", "seen"), harness.get_field("ana", "chilled")) == ("no", "1")


def test_only_the_gms_panel_shows_the_next_firings():
    harness = create_campaign({"on": "sunrise"}, {"on": "scene"}, {"on": "every:5h"})
    with harness.campaign.open_view(GM) as play:
        (group,) = build_table_view(play).tracker
    assert [(text.label, text.text) for text in group.widgets] == [("c", "day 1 15:00"), ("a", "day 2 06:00")]
    with harness.campaign.open_view(PUBLIC_AUDIENCE) as play:
        assert build_table_view(play).tracker == ()


def test_status_shows_the_next_sun_event_that_will_fire():
    harness = create_campaign()
    assert harness.run_line("status").widgets[0].text.endswith("Sunset in 6h")
    harness.run_line("sunset")
    assert harness.run_line("status").value["next_sun"] == {"event": "sunrise", "time": "day 2 06:00"}


@pytest.mark.parametrize("keys", [{"on": "every:1s"}, {"on": "sunrise"}, {"on": "every:1s", "who": "has:chilled"}])
def test_a_jump_with_too_many_firings_is_refused(keys):
    assert create_campaign(keys).run_refused("advance 900y").code == "limit"


def test_a_chain_with_too_many_firings_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "FIRINGS", 20)
    harness = create_campaign(*[{"on": "scene", "run": ["end scene"]}] * 4)
    assert harness.run_refused("end scene").code == "limit"


def test_a_chain_that_an_external_clock_causes_is_refused_alone(monkeypatch):
    monkeypatch.setattr(limits, "FIRINGS", 20)
    loop = [{"on": "scene", "run": ["end scene"]}] * 4
    harness = create_campaign({"on": "at:13:00", "run": ["end scene"]}, {"on": "at:14:00"}, *loop)
    harness.campaign.clock = 15 * HOUR
    assert (harness.get_field("table", "time"), harness.get_field("table", "scene")) == ("15:00", "1")
    refused, fired, *_ = (status.latest for status in harness.run_line("triggers").value)
    assert ("at most 20 firings" in refused.refusal, fired.refusal) == (True, "")
    harness.run_line("amend 1 new Anna")
    assert harness.get_field("table", "scene") == "1"


def test_amend_does_not_mistake_a_triggers_rolls_for_the_commands():
    harness = create_campaign({"on": "gained:chilled", "run": ["roll event:who body --vs 5"]}, game="lens")
    number = harness.run_line("apply party chilled").entry
    harness.run_line(f"amend {number} apply bo chilled")
    assert len(list_trigger_rolls(harness, number)) == 1


def test_an_external_clock_that_is_far_ahead_takes_several_entries(monkeypatch):
    monkeypatch.setattr(limits, "FIRINGS", 20)
    harness = create_campaign({"on": "every:1h", "run": ["apply ana marked"]})
    campaign = harness.campaign
    first_number, campaign.clock = campaign.journal.latest_number + 1, 12 * HOUR + 2 * DAY
    assert harness.get_field("ana", "marked") == "48"
    assert campaign.journal.latest_number == first_number + 4
    harness.run_line(f"undo {first_number - 2}")
    assert (harness.get_field("ana", "marked"), harness.get_field("table", "day")) == ("48", "3")


def test_condition_that_another_trigger_makes_up_is_known_before_its_first_use():
    harness = create_campaign(
        {"on": "scene", "run": ["apply party soaked --custom"]},
        {"on": "sunset", "run": ["clear party soaked --all", "clear has:soaked --all", "apply bo soaked"]},
    )
    harness.run_line("sunset")
    assert harness.get_field("party", "soaked") == "0,1"


def test_timed_long_rest_fires_short_rest_once():
    harness = create_campaign({"on": "short-rest", "run": ["apply event:who marked"]})
    for line in ("rest ana --start", "advance 5m", "interrupt ana", "rest bo long"):
        harness.run_line(line)
    assert harness.get_field("party", "marked") == "1,1"


@pytest.mark.parametrize(
    ("on", "line"), [("gained:chilled", "apply bo chilled --secret"), ("empty:grit", "spend ogre 9 grit")]
)
def test_players_see_the_effects_of_a_secret_cause_without_its_verb_or_headline(on, line):
    harness = create_campaign({"on": on, "run": ["apply ana marked"]})
    harness.run_line("set ogre seen yes")
    number, verb = harness.run_line(line).entry, line.split()[0]
    view = harness.run_line("log --limit 1", harness.create_player("ana")).value[0]
    assert (view.number, view.verb, view.story.headline) == (number, "tick", "")
    assert number not in [
        entry.number for entry in harness.run_line(f"log --verb {verb}", harness.create_player("ana")).value
    ]


def test_damage_by_a_trigger_is_not_narrated_as_spending():
    harness = create_campaign({"on": "empty:aether", "run": ["hit bo 1 psyche"]})
    harness.run_line("spend ana 2 aether")
    ana_line, bo_line = harness.run_line("log --limit 1", harness.create_player("ana")).value[0].story.lines
    assert ("spends 2 Aether" in ana_line.sentence, "loses 1 Psyche" in bo_line.sentence) == (True, True)
