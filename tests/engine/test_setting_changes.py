"""The text of an edit of gloam.toml."""

from gloaming.engine.text.summaries import summarize_events
from tests.support.in_memory_campaign import InMemoryCampaign

TABLES = '[meters.grit]\nmax = 3\n[meters.luck]\nmax = 2\n[conditions.bleeding]\ntext = "It hurts."'


def format_edit(harness, settings):
    """Apply `settings` to `harness`, and return the GM's headline of that entry."""
    harness.apply_settings(settings)
    journal = harness.campaign.journal
    return summarize_events(harness.game, journal.get_entry(journal.latest_number).events).headline


def test_added_and_removed_tables_are_named_and_non_changes_are_omitted():
    harness = InMemoryCampaign("hexenstein", "new Ana")
    assert format_edit(harness, TABLES) == "gloam.toml changed. Added meters grit and luck. Added condition bleeding."
    assert format_edit(harness, "[meters.grit]\nmax = 4\nrefresh = { scene = 1 }") == (
        "gloam.toml changed. Removed meter luck. Removed condition bleeding. "
        "meters.grit.max: 3→4. meters.grit.refresh.scene: none→1."
    )


def test_the_recap_does_not_name_the_settings_file():
    harness = InMemoryCampaign("hexenstein", "new Ana")
    harness.apply_settings(TABLES)
    recap = harness.run_line("recap").value
    assert "- The rules change. Added meters grit and luck." in recap
    assert "gloam.toml" not in recap
