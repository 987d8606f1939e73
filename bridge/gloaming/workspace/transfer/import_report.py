"""The messages and the result of an import."""

import shlex

from msgspec import Struct

from gloaming.engine.play import Play
from gloaming.engine.rulebook import CAST
from gloaming.engine.values import format_count, format_list
from gloaming.workspace.transfer.source_merge import MergedRow

#: The number of columns or skipped actors that a message names.
MAX_LISTED_COUNT = 50


class ImportReport(Struct):
    """What an import has done, and what it has left out."""

    actor_ids: list[str] = []
    new_count: int = 0
    updated_count: int = 0
    #: The columns that at least one actor accepted.
    used_columns: set[str] = set()
    #: By ignored column, the nearest field or "".
    ignored_columns: dict[str, str] = {}
    #: Each Foundry actor that cannot be a character, with the reason.
    skipped: list[str] = []
    #: The actors that were removed from the campaign, and have not changed in their source.
    removed_names: list[str] = []
    #: By the name of a new actor, that of an existing actor which is nearly the same.
    similar_names: dict[str, str] = {}
    #: By actor name, the values that stay as the campaign has them, and those that the source replaced.
    kept: dict[str, list[str]] = {}
    conflicts: dict[str, list[str]] = {}

    def add_merge_result(self, actor_name: str, merged: MergedRow) -> None:
        """Record the kept and the conflicting values of `merged` under `actor_name`."""
        if merged.kept_names:
            self.kept[actor_name] = merged.kept_names
        if merged.conflict_names:
            self.conflicts[actor_name] = merged.conflict_names

    def emit_summary(self, play: Play) -> None:
        """Emit the headline and the messages for the GM, and set `play.value`."""
        unchanged_count = len(self.actor_ids) - self.new_count - self.updated_count
        counts = {"new": self.new_count, "updated": self.updated_count, "unchanged": unchanged_count}
        summary = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
        play.announce("Imported")
        total = f"{format_count(len(self.actor_ids), 'character')}{summary and ': '}{summary}."
        for message in (total, *self._list_messages()):
            play.remark(None, message, CAST, secret=True)
        details = {
            "suggestions": self._get_suggestions(),
            "skipped": self.skipped,
            "removed": self.removed_names,
            "similar": self.similar_names,
            "kept": self.kept,
            "conflicts": self.conflicts,
        }
        play.value = counts | {"ids": self.actor_ids, "ignored_columns": list(self.ignored_columns)} | details

    def _get_suggestions(self) -> dict[str, str]:
        return {label: field for label, field in self.ignored_columns.items() if field}

    def _list_messages(self) -> list[str]:
        options = [f"--map {shlex.quote(f'{label}={field}')}" for label, field in self._get_suggestions().items()]
        similar = [f"{name} is new, but close to {other}" for name, other in self.similar_names.items()]
        templates = {
            "Ignored the columns {}.": list(self.ignored_columns),
            "Did you mean {}?": options,
            "Skipped {}.": self.skipped,
            "{}. For a respelling, undo this and rename the character first.": similar,
            "Kept your changes to {}. --overwrite takes the file's values.": _format_values(self.kept),
            "The file has also changed {}, so its values replace yours.": _format_values(self.conflicts),
            "Left out {}, which you removed. --overwrite adds them again.": self.removed_names,
        }
        return [
            template.format(format_list(items, max_count=MAX_LISTED_COUNT))
            for template, items in templates.items()
            if items
        ]


def _format_values(names_by_actor: dict[str, list[str]]) -> list[str]:
    return [f"{actor_name} ({', '.join(names)})" for actor_name, names in names_by_actor.items()]
