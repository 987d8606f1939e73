"""Triggers in a history that is pulled and merged."""

from tests.support.git_clone import GitClone
from tests.support.random_commands import list_setup_lines
from tests.support.triggers import format_trigger


def list_notified_entries(clone):
    """Return the number that the entry of each notification in the outbox of `clone` was committed with."""
    with clone.open_campaign() as campaign:
        return [delivery.entry_number for delivery in campaign.journal.outbox.list_deliveries("notify")]


def read_firing_dice(clone, number):
    """Return the dice of each firing in entry `number` of `clone`, by the firing's key."""
    with clone.open_campaign() as campaign:
        return campaign.journal.get_entry(number).inputs.firings


def test_a_merge_keeps_each_firings_dice_rolls_for_a_new_one_and_sends_nothing(tmp_path):
    desktop, laptop = GitClone.create_pair(tmp_path, "lens", list_setup_lines("lens"))
    with desktop, laptop:
        with desktop.paths.settings.open("a", encoding="utf-8") as file:
            file.write(format_trigger("dawn", on="sunrise", run=["rest party"], notify="staff"))
        desktop.run_line("set party body 0")
        desktop.push_changes()
        laptop.pull_changes()
        # On its own this passes one sunrise. After the desktop's 17 hours it passes two.
        local_number = laptop.run_line("advance 26h").entry
        desktop.run_line("advance 17h")
        desktop.push_changes()
        laptop.pull_changes()
        local_dice = read_firing_dice(laptop, local_number)
        laptop.merge_histories()
        merged_dice = read_firing_dice(laptop, local_number + 1)
        assert (list(merged_dice), merged_dice["1 dawn"]) == (["1 dawn", "2 dawn"], local_dice["1 dawn"])
        assert "1 notification waits" in laptop.get_warning_text()
        laptop.push_changes()
        assert desktop.pull_changes() == []
        assert desktop.get_entities() == laptop.get_entities()
        assert (list_notified_entries(desktop), list_notified_entries(laptop)) == ([], [local_number])
        assert not any(b"Sunrise, day" in path.read_bytes() for path in desktop.list_segments())
