"""A world's documents as JSON data: default values, update semantics and write permissions."""

import json
import secrets
from copy import deepcopy
from pathlib import Path

SCHEMA = json.loads((Path(__file__).parent / "client/schema.json").read_text())
EMBEDDED = {"Item": "items", "ActiveEffect": "effects", "Token": "tokens"}
#: A token's `delta` is None until something is stored in it. In a delta, None means the base actor's value.
EMPTY_DELTA = {"name": None, "ownership": None, "system": {}, "flags": {}, "items": [], "effects": []}
OPERATOR = "__operator__"
PLAYER, ASSISTANT, GAMEMASTER = 1, 3, 4
OWNER = 3


class RejectedError(Exception):
    """The server rejected a whole request, and changed nothing."""


def merge_changes(target, changes):
    """Merge `changes` into `target` in place, and return `target`.

    Objects merge recursively, so omitted keys are kept. Arrays are replaced, and null is stored like any other value.
    """
    for key, value in changes.items():
        if not isinstance(value, dict):
            target[key] = deepcopy(value)
        elif value.get(OPERATOR) == "delete":
            target.pop(key, None)
        elif value.get(OPERATOR) == "replace":
            target[key] = deepcopy(value["value"])
        else:
            if not isinstance(target.get(key), dict):
                target[key] = {}
            merge_changes(target[key], value)
    return target


def expand_dotted_keys(value):
    """Return `value` with its dotted keys converted to nested objects, at any depth."""
    if not isinstance(value, dict):
        return value
    expanded = {}
    for path, child in value.items():
        *parents, leaf_key = path.split(".")
        ensure_path(expanded, parents)[leaf_key] = expand_dotted_keys(child)
    return expanded


def ensure_path(data, keys):
    """Return the object at the path `keys` in `data`, creating missing objects along the path."""
    for key in keys:
        data = data.setdefault(key, {})
    return data


def get_path_value(data, path):
    """Return the value at the dotted `path` in `data`, or None."""
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def apply_defaults(document_type, data):
    """Return a new document of `document_type` from `data`, with an id and default values.

    Its embedded documents get them too.
    """
    document = merge_changes({"flags": {}} | deepcopy(SCHEMA[document_type]), data)
    document["_id"] = data.get("_id") or secrets.token_hex(8)
    for child_type, field in EMBEDDED.items():
        if field in document:
            document[field] = [apply_defaults(child_type, child) for child in document[field]]
    if document_type == "Actor":
        document["prototypeToken"]["name"] = document["prototypeToken"]["name"] or document["name"]
    elif document_type == "Token":
        apply_delta_defaults(document)
    return document


def apply_delta_defaults(token):
    """Add the missing keys to the delta of `token`, if it has one."""
    if token["delta"] is not None:
        token["delta"] = deepcopy(EMPTY_DELTA) | token["delta"]


def index_by_id(documents):
    """Return `documents` as a dict keyed by `_id`."""
    return {document["_id"]: document for document in documents}


def get_by_id(index, document_id):
    """Return `index[document_id]`. Raises RejectedError if it does not exist."""
    if document_id not in index:
        raise RejectedError(f"The document {document_id} does not exist.")
    return index[document_id]


def convert_to_stored(document_type, source):
    """Return `source` as the database stores it: a scene's tokens are indexed by id."""
    return source | {"tokens": index_by_id(source["tokens"])} if document_type == "Scene" else source


def convert_to_source(document_type, stored):
    """Return the source form of the document `stored`. This is the inverse of `convert_to_stored`."""
    return stored | {"tokens": list(stored["tokens"].values())} if document_type == "Scene" else stored


class Database:
    """World documents and tokens are indexed by id, so the cost of a write does not depend on their number."""

    def __init__(self):
        self.roots = {document_type: {} for document_type in SCHEMA if document_type not in EMBEDDED}

    def list_sources(self, document_type):
        """Return the source of each world document of `document_type`."""
        return [convert_to_source(document_type, stored) for stored in self.roots[document_type].values()]

    def dump_sources(self):
        """Return the sources of all world documents, by document type."""
        return {document_type: self.list_sources(document_type) for document_type in self.roots}

    def load_sources(self, sources):
        """Replace all documents with `sources`, a result of `dump_sources`."""
        self.roots = {
            document_type: index_by_id(convert_to_stored(document_type, source) for source in sources[document_type])
            for document_type in sources
        }

    def get_source(self, uuid):
        """Return the source of the document `uuid`. Raises RejectedError if it does not exist."""
        return convert_to_source(uuid.split(".")[-2], self.get_stored_document(uuid))

    def get_stored_document(self, uuid):
        """Return the stored document `uuid`. An unlinked token's actor is computed, so mutating it stores nothing."""
        *parent, document_type, document_id = uuid.split(".")
        return get_by_id(self.get_siblings(document_type, ".".join(parent)), document_id)

    def get_siblings(self, document_type, parent):
        """Return the documents of `document_type` under the UUID `parent`, by id."""
        if not parent:
            return self.roots[document_type]
        if document_type == "Actor":
            return index_by_id([self._build_synthetic_actor(self.get_stored_document(parent))])
        children = self.get_stored_document(parent)[EMBEDDED[document_type]]
        return children if document_type == "Token" else index_by_id(children)

    def _build_synthetic_actor(self, token):
        """Return the actor of the unlinked `token`: its base actor with its delta applied."""
        base, delta = get_by_id(self.roots["Actor"], token["actorId"]), token["delta"] or EMPTY_DELTA
        actor = merge_changes(deepcopy(base), {key: value for key, value in delta.items() if value is not None})
        for field in ("items", "effects"):
            merged = index_by_id(deepcopy(base[field] + delta[field]))
            actor[field] = [child for child in merged.values() if not child.get("_tombstone")]
        return actor

    def _ensure_delta(self, parent):
        """Return the token's delta, created if necessary, or None unless `parent` is a token or a token's actor."""
        parts = (parent or "").split(".")
        if "Token" not in parts:
            return None
        token = self.get_stored_document(".".join(parts[:4]))
        token["delta"] = token["delta"] or deepcopy(EMPTY_DELTA)
        return token["delta"]

    def _store_override(self, document_type, parent, document):
        """Store the embedded `document` in the delta of the token `parent`, replacing one with the same id."""
        overrides = self._ensure_delta(parent)[EMBEDDED[document_type]]
        overrides[:] = [child for child in overrides if child["_id"] != document["_id"]] + [document]

    def create_document(self, document_type, parent, document):
        """Store the new `document` under the UUID `parent`, or in the world if `parent` is None."""
        if self._ensure_delta(parent):
            self._store_override(document_type, parent, document)
        elif document_type in ("Item", "ActiveEffect"):
            self.get_stored_document(parent)[EMBEDDED[document_type]].append(document)
        else:
            self.get_siblings(document_type, parent)[document["_id"]] = convert_to_stored(document_type, document)

    def update_document(self, document_type, parent, changes):
        """Merge `changes` into the document under `parent` whose id is `changes["_id"]`."""
        document = merge_changes(get_by_id(self.get_siblings(document_type, parent), changes["_id"]), changes)
        if document_type == "Token":
            apply_delta_defaults(document)
        elif delta := self._ensure_delta(parent):
            if document_type == "Actor":
                merge_changes(delta, {key: value for key, value in changes.items() if key != "_id"})
            else:
                self._store_override(document_type, parent, document)

    def delete_document(self, document_type, parent, document):
        """Delete `document` from `parent`. In an unlinked token's actor, store a tombstone in the delta."""
        if self._ensure_delta(parent):
            self._store_override(document_type, parent, {"_id": document["_id"], "_tombstone": True})
        elif document_type in ("Item", "ActiveEffect"):
            self.get_stored_document(parent)[EMBEDDED[document_type]].remove(
                self.get_siblings(document_type, parent)[document["_id"]]
            )
        else:
            del self.get_siblings(document_type, parent)[document["_id"]]

    def is_permitted(self, user, action, document_type, parent, data):
        """Return True if `user` may apply `action` with `data` to a `document_type` under `parent`."""
        if user["role"] >= ASSISTANT:
            return True
        if document_type in ("Item", "ActiveEffect"):
            return is_owner(user, self.get_stored_document(parent))
        if action == "create":
            # Whether Foundry checks a new message's author is unverified, so the module must not rely on it.
            return document_type == "ChatMessage"
        stored = get_by_id(self.get_siblings(document_type, parent), data["_id"])
        match document_type, action:
            case "ChatMessage", _:
                return stored["author"] == user["_id"] and "author" not in data
            case "Actor", "update":
                return is_owner(user, stored) and "ownership" not in data
            case "Token", "update":
                return is_owner(user, self._build_synthetic_actor(stored))
            case "User", "update":
                return stored is user and "role" not in data
        return False


def is_owner(user, actor):
    """Return True if `user` has owner permission on `actor`."""
    return actor["ownership"].get(user["_id"], actor["ownership"]["default"]) >= OWNER
