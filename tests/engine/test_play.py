"""The transaction control, command scopes and event handling of Play."""

import pytest

from gloaming.engine.events import HeadlineEvent
from gloaming.engine.execution.inputs import GM
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.verb import CommandEnvelope
from gloaming.engine.verbs.time import Sunset
from gloaming.errors import CommandRefusedError, StorageError
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.fixture
def play():
    """A Play on a new campaign, in scene 1 of session 1."""
    harness = InMemoryCampaign("hexenstein")
    with harness.campaign.open_view(GM) as play:
        yield play


def test_failed_savepoint_reverts_only_its_own_writes_and_events(play):
    play.change(play.table, OVERRIDE, scene=2)
    expected_events = list(play.events)
    with pytest.raises(CommandRefusedError), play.open_savepoint():
        play.change(play.table, OVERRIDE, scene=3)
        play.require_commit()
        play.forbid(OVERRIDE, "No.")
    assert (play.table.scene, play.events, play.is_commit_required) == (2, expected_events, False)


def test_rollback_reverts_a_completed_savepoint_and_a_merged_play(play):
    with play.open_savepoint():
        play.update(play.table, scene=2)
    nested = play.create_view(GM)
    nested.update(nested.table, session=2)
    nested.drop(nested.settings)
    play.merge_changes(nested)
    play.roll_back()
    assert (play.table.scene, play.table.session, play.settings.rules) == (1, 1, "hexenstein")


def test_rollback_keeps_committed_writes(play):
    play.update(play.table, scene=2)
    play.mark_committed()
    play.update(play.table, scene=3)
    play.roll_back()
    assert play.table.scene == 2


def test_subcommand_scopes_force_and_the_headline_position(play):
    with play.open_subcommand(force=True):
        play.forbid(OVERRIDE, "No.")
    with play.open_subcommand():
        play.announce("Inner")
    play.announce("Outer")
    assert [event.text for event in play.events] == ["Outer", "Forced past the rule override.", "Inner"]
    assert not play.force


def test_captured_events_are_not_emitted(play):
    with play.capture_events() as captured:
        play.announce("Captured")
    assert (captured, play.events) == ([HeadlineEvent("Captured")], [])


def test_storage_error_does_not_satisfy_a_refused_step(monkeypatch):
    def raise_storage_error(self, play):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(Sunset, "resolve", raise_storage_error)
    harness = InMemoryCampaign("hexenstein")
    step = {"order": {"command": {"type": "sunset"}}, "refused": True}
    with pytest.raises(StorageError):
        harness.campaign.execute_command(CommandEnvelope(command={"type": "run", "steps": [step]}), GM)
