"""`why`, `log`, `chart`, `replay` and `recap`."""

import pytest

from gloaming.campaign.commands import why
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines


@pytest.fixture
def hexenstein():
    """A campaign with ten entries. Entry 5 ends session 1, and a player sent entry 6."""
    harness = InMemoryCampaign(
        "hexenstein", *list_setup_lines("hexenstein"), "hit ana 3 -m 'the mill race'", "end session"
    )
    harness.run_line("spend ana 2 aether", harness.create_player("ana"))
    for line in ("hit bo,wolf 1", "set wolf aether 1", "heal ana 1", "end scene"):
        harness.run_line(line)
    return harness


def list_log_numbers(harness, line, *principal):
    """Return the entry numbers that the `log` command `line` lists, sent by `principal` if given."""
    return [view.number for view in harness.run_line(line, *principal).value]


def list_causes(harness, line, *principal):
    """Return the entry number, old value and new value of each cause that the `why` command `line` lists."""
    return [(cause.entry, cause.before, cause.after) for cause in harness.run_line(line, *principal).value["entries"]]


def test_why_reports_sender_note_and_rule(hexenstein):
    assert list_causes(hexenstein, "why ana vitality") == [(1, None, 4), (4, 4, 3), (9, 3, 4)]
    hit = hexenstein.run_line("why ana vitality").value["entries"][1]
    assert (hit.sender, hit.note, hit.rules) == ("GM", "the mill race", ["vitality"])
    assert hexenstein.run_line("why ana aether --limit 1").value["entries"][0].sender == "Alice"
    assert list_causes(hexenstein, "why table session") == [(5, 1, 2)]


def test_why_reflects_corrections_and_changes_no_state(hexenstein):
    hexenstein.run_line("amend 4 hit ana 5")
    hexenstein.run_line("undo 9")
    before = hexenstein.get_entities()
    assert list_causes(hexenstein, "why ana vitality") == [(1, None, 4), (4, 4, 1)]
    assert hexenstein.get_entities() == before


def test_why_finds_a_change_that_has_no_event(hexenstein):
    hexenstein.run_line("hit bo 9")
    number = hexenstein.run_line("aid bo on").entry
    assert list_causes(hexenstein, "why bo aid")[-1] == (number, False, True)
    number = hexenstein.run_line("advance 7h").entry
    assert list_causes(hexenstein, "why table phase") == [(number, "day", "night")]


def test_why_searches_the_index_beyond_the_scan_limit(hexenstein, monkeypatch):
    monkeypatch.setattr(why, "MAX_SCANNED_ENTRIES", 1)
    for line in ("combat ana on", "hit ana 1", "hit ana 1"):
        hexenstein.run_line(line)
    assert list_causes(hexenstein, "why ana combat") == [(1, None, False), (11, False, True)]


def test_why_hides_notes_and_unrevealed_actors_from_players(hexenstein):
    player = hexenstein.create_player("ana")
    assert [cause.note for cause in hexenstein.run_line("why ana vitality", player).value["entries"]] == ["", "", ""]
    assert hexenstein.run_refused("why wolf vitality", player).code == "unknown"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("ana", [1, 4, 6, 9]),
        ("bo,wolf", [2, 3, 7, 8]),
        ("table", [5, 10]),
        ("--verb hit,heal", [4, 7, 9]),
        ("--sender alice", [6]),
        ("--session 1", [1, 2, 3, 4, 5]),
        ("ana --session 2 --sender gm", [9]),
        ("--before 6 --limit 2", [4, 5]),
        ("--after 6 --limit 2", [7, 8]),
        ("party,not:party", []),
    ],
)
def test_log_lists_the_entries_that_match_its_filters(hexenstein, filters, expected):
    assert list_log_numbers(hexenstein, f"log {filters}") == expected


def test_log_filters_reflect_corrections(hexenstein):
    for line in ("amend 7 spend ana 1 flux", "undo 5"):
        hexenstein.run_line(line)
    assert list_log_numbers(hexenstein, "log --verb hit") == [4]
    assert list_log_numbers(hexenstein, "log --verb spend") == [6, 7]
    assert hexenstein.run_refused("log --session 2").code == "unknown"


def test_a_players_log_filter_matches_only_public_events(hexenstein):
    hexenstein.run_line("set party,wolf aether 0")
    assert list_log_numbers(hexenstein, "log wolf", hexenstein.create_player("ana")) == [7]


def test_chart_plots_each_pool_over_a_session(hexenstein):
    ana, bo = hexenstein.run_line("chart all", hexenstein.create_player("ana")).widgets
    assert dict(ana.series)["Vitality"] == ((5, 3), (9, 4), (10, 4))
    assert (bo.label, bo.max) == ("Bo", 2)
    (ana,) = hexenstein.run_line("chart ana --session 1").widgets
    assert dict(ana.series)["Vitality"] == ((1, 4), (4, 3), (5, 3))


def test_replay_reports_another_outcome_and_changes_no_state(hexenstein):
    for line in ("hit bo 9", "advance 2m", "end session"):
        hexenstein.run_line(line)
    before, latest_number = hexenstein.get_entities(), hexenstein.campaign.journal.latest_number
    response = hexenstein.run_line("replay --house death_count=5m")
    assert response.value == {"session": 2, "changed": [12], "stops": None}
    assert "no longer Dead" in response.story.lines[0].parts
    assert (hexenstein.get_entities(), hexenstein.campaign.journal.latest_number) == (before, latest_number)


def test_replay_reports_the_first_refused_entry(hexenstein):
    for line in ("house short_rest_refreshes aether,flux", "rest ana short", "spend ana 4 aether", "hit bo 1"):
        hexenstein.run_line(line)
    response = hexenstein.run_line("replay --house short_rest_refreshes=flux")
    assert response.value["stops"]["entry"] == 13
    assert response.story.lines[0].parts == ["Aether 4→2"]
    assert "Bo" not in [line.name for line in response.story.lines]


@pytest.mark.parametrize("house_rule", ["long_rest", "lung_rest=1m", "long_rest=soon"])
def test_replay_refuses_an_invalid_house_rule(hexenstein, house_rule):
    assert "rest" in hexenstein.run_refused(f"replay --house {house_rule}").message


def test_recap_renders_the_corrected_session_and_escapes_names(hexenstein):
    for line in ("undo 6", "new CANARY --npc -m CANARY", "rename bo '[x](http://a.b) <i>*|'", "end session"):
        hexenstein.run_line(line)
    recap = hexenstein.run_line("recap").value
    assert recap.startswith("# Hexenstein, session 2\n")
    assert "  - **Wolf** appears.\n" in recap
    assert r"| \[x\](http\://a.b) \<i\>\*\| | 2/2 |" in recap
    assert not [text for text in ("CANARY", "Spent", "Undid", "Hit for 3") if text in recap]
    assert "| Ana | 4/4 | 3/3 | 2/2 | 2/2 | 3/4 |" in hexenstein.run_line("recap --session 1").value


def test_log_finds_a_sunrise_that_the_clock_caused():
    campaign = InMemoryCampaign("hexenstein", "new Ana", "advance 7h", "advance 12h", "sunset", "undo")
    numbers = {
        verb: [entry.number for entry in campaign.run_line(f"log --verb {verb}").value]
        for verb in ("sunrise", "sunset")
    }
    assert numbers == {"sunrise": [3], "sunset": [2, 4]}
