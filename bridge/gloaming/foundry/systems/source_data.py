"""Accessors for the source data of Foundry documents, which may have any shape."""

from collections.abc import Mapping
from typing import Any

type ActorData = Mapping[str, Any]


def get_path(data: Any, path: str) -> Any:
    """Return the value at the dotted `path` in `data`, or None if there is none."""
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def replace_path(data: Any, path: str, value: Any) -> dict[str, Any]:
    """Return a copy of `data` with `value` at the dotted `path`. Objects that are not on the path are shared."""
    key, _, remainder = path.partition(".")
    parent = data if isinstance(data, dict) else {}
    return parent | {key: replace_path(parent.get(key), remainder, value) if remainder else value}


def list_members(collection: Any) -> list[dict[str, Any]]:
    """Return the objects in `collection`, which Foundry stores as a list or as an object keyed by id."""
    members = (
        collection.values() if isinstance(collection, dict) else collection if isinstance(collection, list) else ()
    )
    return [member for member in members if isinstance(member, dict)]


def upgrade_document(data: dict[str, Any]) -> dict[str, Any]:
    """Return `data` with the `data` key of Foundry 9 and earlier renamed to `system`, in its items too."""
    if "system" in data or not isinstance(data.get("data"), dict):
        return data
    items = {"items": list(map(upgrade_document, list_members(data["items"])))} if "items" in data else {}
    return {key: value for key, value in data.items() if key != "data"} | {"system": data["data"]} | items
