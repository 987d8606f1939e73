"""The three-way merge of an edited document, the base that it was written from, and the current state."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Struct

from gloaming.engine.base_game import BaseGame
from gloaming.engine.nested_diff import diff_nested
from gloaming.engine.values import about
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.workspace.documents.model import Document, JsonObject, serialize_document


class DocumentChange(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One edited value."""

    path: Annotated[tuple[str, ...], about("The keys that lead to the value. The key of a game object is its id.")]
    value: Annotated[Any, about("The new value. Omit it to remove the key.")] = UNSET


class MergeResult(Struct):
    """The changes of an edit that can be applied, and those that conflict."""

    changes: list[DocumentChange] = []
    #: The current value at each path that both the edit and a command have changed.
    conflicts: list[DocumentChange] = []


def build_merge_tree(game: BaseGame, document: Document) -> JsonObject:
    """Return `document` as a JSON object whose game objects are keyed by id, so that each merges separately."""
    tree: JsonObject = msgspec.json.decode(msgspec.json.encode(serialize_document(game, document)))
    if "pieces" in tree:
        tree["pieces"] = {game_object["id"]: game_object for game_object in tree["pieces"]}
    return tree


def diff_merge_trees(base: JsonObject, edited: JsonObject) -> list[DocumentChange]:
    """Return the changes that turn the merge tree `base` into `edited`."""
    return [DocumentChange(path, new_value) for path, _, new_value in diff_nested(base, edited)]


def merge_trees(base: JsonObject, edited: JsonObject, current: JsonObject, last_applied: JsonObject) -> MergeResult:
    """Return the changes from `base` to `edited` that `current` still lacks, and the conflicts among them.

    `last_applied` is `base` with its earlier edits. An editor that has not reloaded the file saves
    those changes again, so they are skipped.
    """
    result = MergeResult()
    for change in diff_merge_trees(base, edited):
        current_value, last_value = _get_value(current, change.path), _get_value(last_applied, change.path)
        if change.value in (current_value, last_value):
            continue
        has_parent = isinstance(_get_value(current, change.path[:-1]), dict)
        if has_parent and current_value in (last_value, _get_value(base, change.path)):
            result.changes.append(change)
        else:
            result.conflicts.append(DocumentChange(change.path, current_value))
    return result


def patch_merge_tree(tree: JsonObject, changes: Iterable[DocumentChange]) -> JsonObject:
    """Apply `changes` to `tree` in place, and return it in file form, with its game objects as a list.

    Raises:
        CommandRefusedError: If the object that contains a changed value no longer exists.
    """
    for change in changes:
        set_tree_value(tree, change)
    if isinstance(tree.get("pieces"), dict):
        tree["pieces"] = list(tree["pieces"].values())
    return tree


def set_tree_value(tree: JsonObject, change: DocumentChange) -> None:
    """Apply `change` to `tree` in place. Raise CommandRefusedError if the object that contains its value is missing."""
    parent = _get_value(tree, change.path[:-1])
    if not change.path or not isinstance(parent, dict):
        raise CommandRefusedError(ErrorCode.GONE, f"There is no longer any {'.'.join(change.path)} to edit.")
    if change.value is UNSET:
        parent.pop(change.path[-1], None)
    else:
        parent[change.path[-1]] = msgspec.to_builtins(change.value)


def _get_value(node: Any, path: tuple[str, ...]) -> Any:
    """Return the value at `path` below `node`, or UNSET if there is none."""
    for key in path:
        node = node.get(key, UNSET) if isinstance(node, dict) else UNSET
    return node
