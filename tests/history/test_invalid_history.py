"""Edited, truncated, foreign and forged segments, and what `gloam check` verifies."""

import json
import os
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloaming.errors import GloamingError, HistoryError
from gloaming.storage.journal.records import compute_hash
from tests.support.git_clone import GitClone, list_check_failures
from tests.support.journal_audit import read_history_hashes
from tests.support.on_disk_campaign import OnDiskCampaign

#: Each edit of a segment that has a header and three entries, and the line that must be named.
DAMAGE = {
    "edited": (lambda lines: [*lines[:2], lines[2].replace(b"[3,2]", b"[3,1]"), lines[3]], 3),
    "line deleted": (lambda lines: [*lines[:2], lines[3]], 3),
    "cut short": (lambda lines: [*lines[:3], lines[3][:-40]], 4),
    "conflict marker": (lambda lines: [*lines[:3], b"<<<<<<< HEAD\n", lines[3]], 4),
    "no header": (lambda lines: lines[1:], 1),
    "other game": (lambda lines: [lines[0].replace(b"hexenstein", b"os:system"), *lines[1:]], 1),
    "path as id": (lambda lines: [lines[0].replace(b'"campaign":"', b'"campaign":"../'), *lines[1:]], 1),
    "newer format": (lambda lines: [lines[0].replace(b'"format":2', b'"format":3'), *lines[1:]], 1),
    "UTF-16": (lambda lines: [b"".join(lines).decode().encode("utf-16")], 1),
}


@pytest.fixture
def pulled_segment(desktop, laptop):
    """The path in `desktop` of a segment with three entries from `laptop`, which `desktop` has not read."""
    laptop.run_line(*["spend ana 1 aether"] * 3)
    laptop.push_changes()
    desktop.pull_changes()
    return desktop.paths.history / laptop.list_segments()[-1].name


@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_segment_is_located_and_neither_applied_in_part_nor_overwritten(desktop, pulled_segment, kind):
    damage_lines, line_number = DAMAGE[kind]
    pulled_segment.write_bytes(damaged_bytes := b"".join(damage_lines(pulled_segment.read_bytes().splitlines(True))))
    location = f"{pulled_segment.name}:{line_number}: "
    with pytest.raises(HistoryError, match=f"^history/{location}"):
        desktop.run_line("spend bo 1 aether")
    assert (desktop.get_field("ana", "aether"), pulled_segment.read_bytes()) == ("4", damaged_bytes)
    assert [failure.startswith(location) for failure in list_check_failures(desktop)] == [True]
    desktop.run_git("checkout", ".")
    assert (desktop.run_line("spend bo 1 aether").entry, desktop.get_field("ana", "aether")) == (6, "1")


@pytest.mark.parametrize(
    "reformat", [lambda data: b"\xef\xbb\xbf" + data, bytes.rstrip, lambda data: data.replace(b"\n", b" \r\n\r\n")]
)
def test_segment_as_an_editor_saves_it_is_read(desktop, pulled_segment, reformat):
    pulled_segment.write_bytes(reformat(pulled_segment.read_bytes()))
    assert (desktop.get_field("ana", "aether"), desktop.get_warning_text()) == ("1", "")


def test_segment_whose_predecessor_is_missing_is_named(desktop, laptop, pulled_segment):
    third = desktop.clone_repository("third")
    third.run_line("sunset")
    shutil.copy(third.list_segments()[-1], desktop.paths.history)
    pulled_segment.unlink()
    assert f"{third.list_segments()[-1].name}:2: The entry before this one is missing" in desktop.get_warning_text()
    assert desktop.count_entries() == 2


@pytest.mark.parametrize("tail", [b"", b"\0" * 50])
def test_torn_last_line_of_an_own_segment_is_repaired_from_the_journal(desktop, tail):
    (path,), expected_hashes = desktop.list_segments(), read_history_hashes(desktop.root)
    path.write_bytes(path.read_bytes()[:-40] + tail)
    assert (desktop.get_warning_text(), desktop.list_segments()) == ("", [path])
    assert read_history_hashes(desktop.root) == expected_hashes


@pytest.mark.parametrize("kept", ["local", "pulled"])
def test_foreign_history_stops_play_until_one_is_chosen(desktop, tmp_path, kept):
    other = OnDiskCampaign(tmp_path / "other", "hexenstein")
    other.run_line("new Zed")
    (foreign_path,) = other.paths.history.iterdir()
    shutil.copy(foreign_path, desktop.paths.history)
    for line in ("sunset", "merge", "check"):
        assert f"{foreign_path.name}:1: This file has no history in common" in desktop.gloam.run_failing(line)
    report = desktop.merge_histories(f"--keep {kept}")
    assert (desktop.get_field("all", "name"), desktop.get_warning_text()) == (
        {"local": "Ana,Bo", "pulled": "Zed"}[kept],
        "",
    )
    assert {path.name for path in desktop.list_segments()}.isdisjoint(report["discarded"])
    assert report["discarded"][0] in os.listdir(report["as_found"])  # noqa: PTH208
    assert list_check_failures(desktop) == []
    assert "none to choose" in desktop.gloam.run_failing("merge --keep local")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no unprivileged links.")
def test_pulled_links_cause_no_write_outside_the_campaign(desktop, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "notes.txt").write_text("mine")
    for name in ("actors/.ana.json.tmp", "history/.segment.tmp"):
        (desktop.root / name).symlink_to(outside / "notes.txt")
    (desktop.paths.actors / "cy.json").symlink_to(outside / "new.txt")
    os.utime(desktop.list_segments()[0])
    desktop.run_line("spend ana 1 aether", "new Cy")
    (desktop.paths.history / "link.jsonl").symlink_to(outside / "notes.txt")
    assert "link.jsonl:1: This is not a regular file" in desktop.get_warning_text()
    shutil.rmtree(desktop.paths.history)
    desktop.paths.history.symlink_to(outside)
    desktop.run_line("sunset")
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"notes.txt": "mine"}


def test_check_accepts_a_hand_edit_and_reports_files_that_disagree_with_the_history(desktop):
    old_documents = {name: desktop.read_document(name) for name in ("ana", "bo")}
    desktop.run_line("spend ana 1 aether", "remove bo", "new Cy")
    desktop.push_changes()
    fresh = desktop.clone_repository("fresh")
    fresh.edit_document("ana", gloom=True)
    assert list_check_failures(fresh) == []
    for name, document in old_documents.items():
        fresh.write_document(name, document)
    fresh.get_document_path("cy").unlink()
    assert [failure.partition(". ")[0] for failure in list_check_failures(fresh)] == [
        "ana.json:1: The history has changed it since this file was written",
        "bo.json:1: The history has removed this character",
        "actors:0: The history has Cy, and there is no file",
    ]
    assert not fresh.paths.private.exists()
    fresh.merge_histories()
    assert list_check_failures(fresh) == []


def test_check_refuses_an_edited_roll_as_play_does(tmp_path):
    campaign = OnDiskCampaign(tmp_path / "campaign", "daggerheart")
    campaign.run_line("new Ana", "roll ana --dice 3,4")
    path = campaign.get_document_path("ana")
    path.write_text(path.read_text(encoding="utf-8").replace('"face": 3', '"face": 12'), encoding="utf-8")
    (failure,) = list_check_failures(campaign)
    assert "A roll or an offer cannot be added or edited." in failure
    assert "A roll or an offer cannot be added or edited." in campaign.get_warning_text()


@pytest.mark.parametrize(
    "stem",
    ["ana (Kim's conflicted copy 2027-01-08)", "ana.sync-conflict-20270108", "ana-LAPTOP", "ana 2", "Copy of ana"],
)
def test_copy_that_a_sync_tool_made_is_blamed_and_not_the_original(laptop, stem):
    shutil.copy(laptop.get_document_path("ana"), laptop.get_document_path(stem))
    assert {failure.partition(".json")[0] for failure in list_check_failures(laptop)} == {stem}
    assert laptop.get_warning_text().startswith(f"actors/{stem}.json: id: actors/ana.json has the same id")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2**64) | st.sampled_from(["", ":table", ":settings", "run", "../x"]),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(st.sampled_from(["type", "row", "1"]), children),
    max_leaves=4,
)


def mutate_value(value, data):
    """Return `value` with one random descendant replaced or deleted, as the Hypothesis `data` chooses."""
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(JSON_VALUES)
    result = value.copy()
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if data.draw(st.integers(0, 5)) == 5:
        del result[key]
    else:
        result[key] = mutate_value(value[key], data)
    return result


def test_any_segment_is_applied_whole_or_refused_with_its_line(tmp_path):
    source = GitClone(tmp_path / "source", "daggerheart")
    source.run_line("new Ana", "aspect add Fog", "roll ana", "advance 1h", "undo 2", "house compel_fear_cost 1")
    source.gloam("run -", stdin="new Bo\nrename bo Bob")
    (segment_path,), expected_log = source.list_segments(), source.read_log()
    lines = segment_path.read_bytes().splitlines()

    @settings(max_examples=int(os.environ.get("GLOAM_EXAMPLES", "150")))
    @given(st.data())
    def check_segment(data):
        is_forged = data.draw(st.integers(0, 3)) > 0
        if is_forged:
            # A forged line has a valid hash, so it reaches the decoder and the state.
            bodies, parent, forged_lines = [json.loads(line)[1] for line in lines[1:]], "0" * 16, lines[:1]
            index = data.draw(st.integers(0, len(bodies) - 1))
            bodies[index] = mutate_value(bodies[index], data)
            for body in (json.dumps(body).encode() for body in bodies):
                parent = compute_hash(parent, body)
                forged_lines.append(b'["%b",%b]' % (parent.encode(), body))
            content = b"\n".join(forged_lines)
        else:
            content = b"\n".join(lines)
            start = data.draw(st.integers(0, len(content)))
            content = (
                content[:start] + data.draw(st.binary(max_size=4)) + content[start + data.draw(st.integers(0, 3)) :]
            )
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        clone = GitClone(source.create_empty_copy(tmp_path / "clone").root)
        clone.paths.history.mkdir()
        (path := clone.paths.history / "pulled.jsonl").write_bytes(content)
        list_check_failures(clone)
        if "history/pulled.jsonl:" in clone.get_warning_text():
            assert clone.count_entries() == 0
        elif not is_forged:
            assert clone.read_log()[: len(expected_log)] == expected_log
        for line in ("log", "status", "why ana hope", "recap", "chart", "undo 4", "redo", "undo 5"):
            with suppress(GloamingError):
                clone.run_line(line)
        assert path.read_bytes() == content

    check_segment()
