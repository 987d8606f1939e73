"""Two clones that have both played, and `gloam merge`."""

import time

import pytest

from gloaming.errors import HistoryError
from gloaming.rulesets import list_game_names
from gloaming.workspace.merging.merge import apply_merge, compute_merge
from tests.support.doctor import run_doctor
from tests.support.git_clone import GitClone
from tests.support.random_commands import list_setup_lines


def diverge(desktop, laptop, desktop_lines, laptop_lines):
    """Run the lines in each clone, and pull those of `desktop` into `laptop`. Return git's conflicts."""
    desktop.run_line(*desktop_lines)
    laptop.run_line(*laptop_lines)
    desktop.push_changes()
    return laptop.pull_changes()


def assert_clones_converge(desktop, laptop):
    """Push `laptop` and pull into `desktop`, and assert that both have the same state and log, and valid files."""
    laptop.push_changes()
    assert desktop.pull_changes() == []
    assert (desktop.get_entities(), desktop.read_log()) == (laptop.get_entities(), laptop.read_log())
    assert (desktop.get_warning_text(), desktop.list_changed_paths()) == ("", [])
    assert desktop.gloam("check").endswith(" 0 failed")


def test_diverged_clone_refuses_changes_and_overwrites_nothing(desktop, laptop):
    assert diverge(desktop, laptop, ["spend ana 1 aether"], ["spend ana 2 aether"]) == ["actors/ana.json"]
    files = {path: path.read_bytes() for path in laptop.root.glob("[!.]*/*.json*")}
    assert "`gloam merge`" in laptop.gloam.run_failing("spend bo 1 aether")
    assert (laptop.get_field("ana", "aether"), "`gloam merge`" in laptop.get_warning_text()) == ("2", True)
    assert "Would replay 1 entry" in laptop.gloam("merge --dry-run")
    assert "gloam merge" in laptop.gloam.run_failing("check")
    assert "gloam merge" in run_doctor(laptop.gloam)["history"]["details"][0]
    assert {path: path.read_bytes() for path in laptop.root.glob("[!.]*/*.json*")} == files


def test_merge_lists_new_numbers_and_changed_results_and_rewrites_conflicts(desktop, laptop):
    diverge(desktop, laptop, ["spend ana 1 aether", "sunset"], ["spend ana 2 aether -m ambush", "spend bo 1 aether"])
    assert laptop.gloam("merge").splitlines()[:5] == [
        "Replayed 2 entries on top of the pulled history.",
        "[3] is now [5]: Spent: Ana Aether 4→2",
        "    now: Spent: Ana Aether 3→1",
        "[4] is now [6]: Spent: Bo Aether 2→1",
        "Rewrote actors/ana.json and actors/bo.json, which git could not merge.",
    ]
    assert laptop.read_document("ana")["meters"]["aether"]["value"] == 1
    assert "replaced" in laptop.gloam("restore --list")
    assert_clones_converge(desktop, laptop)
    assert desktop.run_line("undo 5").entry == 7
    assert (desktop.get_field("ana", "aether"), desktop.read_log()[4]["note"]) == ("3", "ambush")


def test_entry_that_cannot_apply_is_named_and_changes_nothing_until_skipped(desktop, laptop):
    diverge(desktop, laptop, ["spend ana 3 aether", "remove bo"], ["spend ana 2 aether", "hit ana 1", "hit bo 1"])
    log = laptop.read_log()
    output = laptop.gloam.run_failing("merge")
    assert "Entry 3 (Spent: Ana Aether 4→2) can no longer apply. Ana has 1 Aether" in output
    assert "`gloam merge --skip 3 --skip 5`" in output
    assert "does not replay entry 9" in laptop.gloam.run_failing("merge --skip 3 --skip 5 --skip 9")
    assert laptop.read_log() == log
    assert [entry["number"] for entry in laptop.merge_histories("--skip 3 --skip 5")["entries"]] == [None, 5, None]
    assert (laptop.get_field("all", "vitality"), laptop.get_document_path("bo").exists()) == ("3", False)
    assert_clones_converge(desktop, laptop)


def test_corrections_are_reapplied_to_the_same_entries(desktop, laptop):
    laptop_lines = ["hit ana 1", "spend ana 1 aether", "amend 3 hit ana 2", "undo 4", "undo 2", "redo"]
    diverge(desktop, laptop, ["spend ana 1 flux", "sunset", "undo"], laptop_lines)
    laptop.merge_histories()
    assert [laptop.get_field("ana", field) for field in ("vitality", "aether", "flux")] == ["2", "4", "8999"]
    assert [entry.get("corrects") for entry in laptop.read_log()[7:9]] == [[6], [7]]
    assert laptop.read_log()[8]["story"]["headline"].startswith("Undid [7] Spent")
    assert_clones_converge(desktop, laptop)
    desktop.run_line("undo 8")
    assert desktop.get_field("ana", "vitality") == "3"


def test_two_corrections_of_one_entry_conflict(desktop, laptop):
    desktop.run_line("hit ana 3")
    desktop.push_changes()
    laptop.pull_changes()
    diverge(desktop, laptop, ["amend 3 hit ana 1"], ["amend 3 hit ana 2"])
    assert "The other history has also corrected entry 3." in laptop.gloam.run_failing("merge")
    laptop.merge_histories("--skip 4")
    assert laptop.get_field("ana", "vitality") == "3"


def test_same_hand_edit_in_both_clones_is_one_entry(desktop, laptop):
    desktop.edit_document("ana", meters__aether__value=1)
    desktop.write_document("cy", desktop.read_document("bo"), name="Cy", version=..., id=...)
    desktop.paths.settings.write_text(desktop.paths.settings.read_text() + 'long_rest = "10m"\n')
    desktop.push_changes()
    laptop.pull_changes()
    diverge(desktop, laptop, ["rest ana short"], ["spend cy 1 aether"])
    assert [entry["previous_number"] for entry in laptop.merge_histories()["entries"]] == [6]
    assert (laptop.get_field("all", "aether"), laptop.count_entries()) == ("4,2,1", 7)
    assert_clones_converge(desktop, laptop)


def test_conflicting_house_rules_are_merged_in_the_settings_file(desktop, laptop):
    assert diverge(desktop, laptop, ["house long_rest 10m"], ["house short_rest 2m"]) == ["gloam.toml"]
    laptop.merge_histories()
    lines = laptop.paths.settings.read_text(encoding="utf-8").splitlines()
    assert {'long_rest = "10m"', 'short_rest = "2m"'} <= set(lines)
    assert laptop.count_entries() == 4
    assert_clones_converge(desktop, laptop)


@pytest.mark.parametrize("does_laptop_play", [False, True])
def test_entries_of_the_wall_clock_are_no_divergence(desktop, laptop, monkeypatch, does_laptop_play):
    text = desktop.paths.settings.read_text(encoding="utf-8")
    desktop.paths.settings.write_text(f'clock = "wall"\ntimezone = "UTC"\n{text}', encoding="utf-8")
    desktop.run_line("hit bo 9")
    desktop.push_changes()
    laptop.pull_changes()
    real_time = time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + 70)
    assert desktop.get_field("bo", "dead") == laptop.get_field("bo", "dead") == "1"
    (laptop if does_laptop_play else desktop).run_line("spend ana 1 aether")
    desktop.push_changes()
    laptop.pull_changes()
    assert laptop.run_line("spend ana 1 aether").entry == 7
    assert (laptop.get_field("ana", "aether"), [entry["verb"] for entry in laptop.read_log()].count("tick")) == ("2", 1)


def test_wall_clock_entries_are_merged_in_the_order_of_their_times(desktop, laptop, monkeypatch):
    text = desktop.paths.settings.read_text(encoding="utf-8")
    desktop.paths.settings.write_text(f'clock = "wall"\ntimezone = "UTC"\n{text}', encoding="utf-8")
    desktop.run_line("status")
    desktop.push_changes()
    laptop.pull_changes()
    real_time = time.time
    for seconds, clone, lines in (
        (10, laptop, ["hit ana 4", "stabilize ana"]),
        (400, laptop, ["heal ana 1 vitality", "hit ana 1", "spend ana 4 aether", "rest ana --start"]),
        (430, desktop, ["spend bo 1 aether"]),
        (500, laptop, ["spend ana 1 aether"]),
        (900, desktop, ["spend bo 1 aether"]),
    ):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: real_time() + seconds)
        clone.run_line(*lines)
    expected_values = [laptop.get_field("ana", field) for field in ("vitality", "aether", "dead")]
    desktop.push_changes()
    laptop.pull_changes()
    outcome = compute_merge(laptop.paths, (), None)
    apply_merge(laptop.paths, outcome)
    assert [entry for entry in outcome.entries if entry.summary and entry.is_local] == []
    assert [laptop.get_field("ana", field) for field in ("vitality", "aether", "dead")] == expected_values
    assert (expected_values[0], expected_values[2], laptop.get_field("bo", "aether")) == ("1", "0", "0")


def test_entry_that_applies_only_as_amended_is_merged(desktop, laptop):
    diverge(desktop, laptop, ["spend ana 1 aether"], ["spend ana 4 aether", "amend 3 spend ana 1 aether"])
    laptop.merge_histories()
    assert laptop.get_field("ana", "aether") == "2"
    assert_clones_converge(desktop, laptop)


def test_invoke_does_not_move_to_a_roll_that_the_other_clone_made(tmp_path):
    desktop, laptop = GitClone.create_pair(
        tmp_path, "carrington", [*list_setup_lines("carrington"), "roll ana charm --vs 2 --dice 4,3"]
    )
    diverge(desktop, laptop, ["roll ana charm --vs 3 --dice 1,6"], ["invoke ana proud"])
    assert "The roll that it changed has been replaced." in laptop.gloam.run_failing("merge")


@pytest.mark.parametrize("merging_index", [0, 1])
@pytest.mark.parametrize("line", ["restore", "import actors"])
def test_history_that_arrives_after_its_files_were_taken_is_applied_once(clones, merging_index, line):
    desktop, laptop = clones
    laptop.run_line("spend ana 1 aether")
    laptop.run_git("commit", "--all", "--message", "Only the tracked files")
    laptop.run_git("push")
    desktop.pull_changes()
    desktop.gloam(line)
    desktop.run_line("spend ana 2 aether")
    if merging_index == 0:
        laptop.push_changes()
    else:
        desktop.push_changes()
    clones[merging_index].pull_changes()
    clones[merging_index].merge_histories()
    assert (clones[merging_index].get_field("ana", "aether"), clones[merging_index].count_entries()) == ("1", 4)


def test_rebase_keeps_this_clones_comment_in_the_settings_file(desktop, laptop):
    desktop.run_line("house long_rest 10m")
    desktop.push_changes()
    laptop.run_line("house long_rest 20m")
    laptop.paths.settings.write_text(laptop.paths.settings.read_text(encoding="utf-8") + "# Mine\n", encoding="utf-8")
    laptop.commit_changes()
    assert laptop.run_git("pull", "--rebase", check=False).returncode
    laptop.merge_histories()
    assert laptop.paths.settings.read_text(encoding="utf-8").endswith('long_rest = "20m"\n# Mine\n')


def test_clones_that_both_merge_converge_with_no_entry_doubled(desktop, laptop):
    diverge(desktop, laptop, ["spend ana 1 flux"], ["spend bo 1 aether"])
    laptop.push_changes()
    desktop.pull_changes()
    for clone in (desktop, laptop):
        clone.merge_histories()
    desktop.push_changes()
    laptop.pull_changes()
    assert laptop.count_entries() == 4
    laptop.merge_histories()
    assert_clones_converge(desktop, laptop)


def test_fresh_clone_of_unmerged_branches_can_merge_them(desktop, laptop):
    diverge(desktop, laptop, ["spend ana 1 aether"], ["spend bo 1 aether"])
    laptop.push_changes()
    fresh = desktop.clone_repository("fresh")
    with pytest.raises(HistoryError, match="gloam merge"):
        fresh.run_line("sunset")
    fresh.merge_histories()
    assert_clones_converge(laptop, fresh)
    assert fresh.get_field("all", "aether") == "3,1"


def test_edit_of_a_file_from_before_the_merge_applies_only_the_edit(desktop, laptop):
    laptop.run_line("spend ana 1 flux")
    editor_buffer = laptop.read_document("ana")
    diverge(desktop, laptop, ["spend ana 3 aether"], ["spend ana 1 flux"])
    laptop.merge_histories()
    laptop.write_document("ana", editor_buffer, gloom=True)
    assert [laptop.get_field("ana", field) for field in ("gloom", "aether", "flux")] == ["yes", "1", "8998"]


def test_follower_gets_each_entry_once_across_a_merge(desktop, laptop):
    entries = laptop.follow_entries()
    diverge(desktop, laptop, ["sunset"], ["spend ana 1 aether"])
    assert next(entries).verb == "spend"
    laptop.merge_histories()
    laptop.run_line("hit ana 1")
    assert [next(entries).verb for _ in range(2)] == ["sunset", "hit"]


async def test_request_that_is_resent_after_a_merge_is_not_applied_again(desktop, laptop):
    daemon, command = laptop.gloam.start_daemon(), {"type": "spend", "who": "bo", "amount": 1, "pool": "aether"}
    async with daemon.connect_client() as client:
        assert (await client.send_request(command, "once"))["entry"] == 3
    desktop.run_line("spend ana 1 aether")
    desktop.push_changes()
    laptop.run_git("pull")
    laptop.merge_histories()
    async with daemon.connect_client() as client:
        assert (await client.send_request(command, "once"))["entry"] == 4
    assert laptop.get_field("all", "aether") == "3,1"


@pytest.mark.parametrize("game", list_game_names())
def test_merged_random_play_keeps_its_dice_and_results(tmp_path, game):
    desktop, laptop = GitClone.create_pair(tmp_path, game, list_setup_lines(game))
    laptop.run_random_commands(1, 60)
    expected_log, expected_entities = laptop.read_log(), laptop.get_entities()
    # These two entries cancel out, so every local entry must have the same result under its new number.
    diverge(desktop, laptop, ["group ana absent", "undo"], ["status"])
    report = laptop.merge_histories()
    assert len(report["entries"]) > 10
    assert {entry["number"] - entry["previous_number"] for entry in report["entries"]} == {2}
    assert [entry for entry in report["entries"] if entry["summary"] and "[" not in entry["summary"]] == []
    assert laptop.get_entities() == expected_entities
    assert {entry["id"] for entry in expected_log} < {entry["id"] for entry in laptop.read_log()}
    assert_clones_converge(desktop, laptop)
