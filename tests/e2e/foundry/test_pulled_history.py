"""Foundry follows a fast-forward and a merge."""

import shutil

from gloaming.storage.history.clone_state import read_clone_state
from tests.support.foundry_environment import FoundryTestEnvironment
from tests.support.git_clone import GitClone
from tests.support.journal_audit import read_history_hashes


def test_actors_and_the_clock_follow_a_pull_and_a_merge_and_no_card_is_posted_twice(foundry, gloam):
    environment = FoundryTestEnvironment(foundry, gloam, "hexenstein", "new Ana --aether 9\nnew Bo --aether 4")
    tab, world = environment.open_paired_tab(), environment.world
    ana = environment.wait_for_actor(tab, "Ana")
    environment.flush_writes(tab)
    desktop = GitClone(gloam.root)
    laptop = desktop.clone_campaign(gloam.root.with_name("laptop"))
    tab.wait_until(lambda: len(read_history_hashes(gloam.root)) == len(desktop.read_log()))

    def copy_segments(source, target):
        for path in source.paths.history.iterdir():
            if (
                not (target.paths.history / path.name).exists()
                or path.name in read_clone_state(source.paths).own_segments
            ):
                shutil.copy(path, target.paths.history)

    copy_segments(desktop, laptop)
    laptop.run_line("spend ana 1 aether", "advance 1h")
    copy_segments(laptop, desktop)
    tab.wait_until(lambda: environment.get_meter_value(ana, "aether") == 8 and world.time == 3600)
    assert environment.list_card_entries("spend") == []

    local_number = desktop.run_line("spend ana 2 aether").entry
    tab.wait_until(lambda: environment.list_card_entries("spend"))
    laptop.run_line("spend ana 3 aether")
    copy_segments(laptop, desktop)
    gloam("merge")
    tab.wait_until(lambda: environment.get_meter_value(ana, "aether") == 3)
    environment.flush_writes(tab)
    assert [card["number"] for card in environment.list_card_entries("spend")] == [local_number + 1]
    assert environment.inspect_sync()["questions"] == []
