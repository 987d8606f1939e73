"""A running world, which serializes writes and broadcasts each one to every connected client."""

import json
import threading
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from websockets import ConnectionClosed

from tests.support.fake_foundry.database import (
    GAMEMASTER,
    OWNER,
    PLAYER,
    Database,
    RejectedError,
    apply_defaults,
    ensure_path,
    expand_dotted_keys,
    get_by_id,
    get_path_value,
    merge_changes,
)

METERS = {"health": {"value": 10, "min": 0, "max": 10}, "power": {"value": 5, "min": 0, "max": 5}}
USERS = {"GM": GAMEMASTER, "Co-GM": GAMEMASTER, "Alice": PLAYER, "Bob": PLAYER}


@dataclass(frozen=True)
class System:
    """A game system, by default with the data of Simple Worldbuilding. Its `script` runs before any module."""

    id: str = "worldbuilding"
    version: str = "0.8.2"
    actor_types: dict = field(default_factory=lambda: {"character": METERS | {"biography": "", "attributes": {}}})
    script: str = ""
    legacy_sheets: bool = False
    #: The package's directory and its system.json. A system without them has a built-in sheet and no data models.
    directory: Path | None = None
    manifest: dict | None = None

    @classmethod
    def load_package(cls, directory, default_data):
        """Read the system in `directory`.

        Data models run only in a browser, so an actor that a test creates in Python gets `default_data` as `system`.
        """
        manifest = json.loads((directory / "system.json").read_text(encoding="utf-8"))
        actor_types = dict.fromkeys(manifest["documentTypes"]["Actor"], default_data)
        return cls(manifest["id"], manifest["version"], actor_types, directory=directory, manifest=manifest)


@dataclass(frozen=True)
class WriteRequest:
    """One write request from a browser, for any number of documents. It is recorded even if it changes none."""

    user: str
    action: str
    document_type: str
    parent: str | None
    data: list
    options: dict


class World:
    """The world `world_id`, with `system`, the modules in the directories `modules`, and the users in USERS."""

    def __init__(self, world_id, modules, system):
        self.id = world_id
        self.system = system
        self.module_directories = {}
        self.manifests = {}
        for directory in modules:
            manifest = json.loads((Path(directory) / "module.json").read_text(encoding="utf-8"))
            self.module_directories[manifest["id"]], self.manifests[manifest["id"]] = Path(directory), manifest
        #: The ids of modules that are installed but not enabled. A tab reads this when it loads.
        self.disabled_modules = set()
        self.writes = []
        #: The (minimum, maximum) to which the system clamps an actor update, by dotted path.
        self.clamps = {}
        #: A predicate of (actor, changes). If it returns True, the system cancels the update.
        self.veto = None
        self._database = Database()
        self._clients = {}
        self._lock = threading.RLock()
        for name, role in USERS.items():
            self.add_user(name, role)

    # The API for tests. These writes run no pre-hooks, and are not recorded in `writes`.

    def add_user(self, name, role=PLAYER):
        """Create the user `name` with `role`."""
        # Ids increase with each user, so the first GM to be added is the active GM while connected.
        with self._lock:
            users = self._database.roots["User"]
            user = apply_defaults("User", {"_id": f"user{len(users):012}", "name": name, "role": role})
            self._database.create_document("User", None, user)

    def get_user_id(self, name):
        """Return the id of the user `name`."""
        return {user["name"]: user["_id"] for user in self.list_documents("User")}[name]

    def create_document(self, document_type, data, parent=None, by="GM"):
        """Create a `document_type` from `data` under the UUID `parent` as the user `by`, and return its UUID."""
        (document_id,) = self._apply_write(
            self.get_user_id(by), "create", document_type, parent, [expand_dotted_keys(data)], {}
        )
        return ".".join(filter(None, (parent, document_type, document_id)))

    def add_actor(self, name, owner=None, **data):
        """Create the actor `name` with `data`, owned by the user `owner` if given. Return its UUID."""
        ownership = {self.get_user_id(owner): OWNER} if owner else {}
        return self.create_document("Actor", {"name": name, "ownership": ownership} | data)

    def add_token(self, actor, linked=None, **data):
        """Place the prototype token of `actor` on the active scene, which is created if necessary.

        `linked` overrides the prototype's `actorLink`. Return the UUIDs of the token and of its actor.
        """
        with self._lock:
            active_scenes = [
                f"Scene.{scene['_id']}" for scene in self._database.roots["Scene"].values() if scene["active"]
            ]
        scene = (
            active_scenes[0] if active_scenes else self.create_document("Scene", {"name": "The Mill", "active": True})
        )
        source = self.get_document(actor, "prototypeToken") | {"actorId": self.get_document(actor, "_id")}
        if linked is not None:
            source["actorLink"] = linked
        token = self.create_document("Token", merge_changes(source, expand_dotted_keys(data)), scene)
        return token, actor if source["actorLink"] else f"{token}.{actor}"

    def update_document(self, uuid, changes, by="GM"):
        """Apply `changes`, whose keys may be dotted, to the document `uuid` as the user `by`."""
        self._write_document(by, "update", uuid, expand_dotted_keys(changes))

    def delete_document(self, uuid, by="GM"):
        """Delete the document `uuid` as the user `by`."""
        self._write_document(by, "delete", uuid, {})

    def get_document(self, uuid, path=None):
        """Return a copy of the source of the document `uuid`, or of its value at the dotted `path`."""
        with self._lock:
            document = self._database.get_source(uuid)
            return deepcopy(get_path_value(document, path) if path else document)

    def list_documents(self, document_type):
        """Return a copy of the source of each world document of `document_type`."""
        with self._lock:
            return deepcopy(self._database.list_sources(document_type))

    def list_batch_sizes(self, document_type="Actor", action="update"):
        """Return the document count of each browser request with `document_type` and `action`.

        For example, `[200]` is one batch of 200.
        """
        return [
            len(write.data) for write in self.writes if (write.document_type, write.action) == (document_type, action)
        ]

    @property
    def time(self):
        """The world time in seconds."""
        return next(
            (
                json.loads(setting["value"])
                for setting in self.list_documents("Setting")
                if setting["key"] == "core.time"
            ),
            0,
        )

    def get_client_sockets(self):
        """Return the set of the sockets of the connected browser clients."""
        return set(self._clients.copy())

    def create_snapshot(self):
        """Return a copy of all documents, by document type."""
        with self._lock:
            return deepcopy(self._database.dump_sources())

    def load_snapshot(self, snapshot):
        """Replace all documents with `snapshot`, without notifying clients."""
        with self._lock:
            self._database.load_sources(deepcopy(snapshot))

    def _write_document(self, by, action, uuid, data):
        """Apply `action` with `data` to the document `uuid` as the user `by`."""
        *parent, document_type, document_id = uuid.split(".")
        self._apply_write(
            self.get_user_id(by), action, document_type, ".".join(parent) or None, [data | {"_id": document_id}], {}
        )

    # The protocol for browser clients.

    def serve_client(self, socket, user_id):
        """Handle the frames of the user `user_id` on `socket` until it closes, and broadcast the user's presence."""
        with self._lock:
            if user_id not in self._clients.values():
                self._send_frame(self._clients, {"type": "presence", "userId": user_id, "active": True})
            self._clients[socket] = user_id
            self._send_frame([socket], self._build_welcome_frame(user_id))
        try:
            with suppress(ConnectionClosed):
                for text in socket:
                    with self._lock:
                        self._handle_frame(socket, user_id, json.loads(text))
        finally:
            with self._lock:
                del self._clients[socket]
                if user_id not in self._clients.values():
                    self._send_frame(self._clients, {"type": "presence", "userId": user_id, "active": False})

    def _build_welcome_frame(self, user_id):
        """Return the first frame for a client of `user_id`, which contains the whole world."""
        return {
            "type": "welcome",
            "userId": user_id,
            "world": self.id,
            "system": {key: value for key, value in vars(self.system).items() if key != "directory"},
            "modules": [
                manifest | {"active": key not in self.disabled_modules} for key, manifest in self.manifests.items()
            ],
            "active": list(self._clients.values()),
            "documents": self._database.dump_sources(),
        }

    def _handle_frame(self, socket, user_id, frame):
        """Relay an emit, or apply a write. Every `frame` other than an emit gets a response on `socket`."""
        if frame["type"] == "emit":
            self._relay_emit(socket, user_id, frame)
            return
        response = {"type": "answer", "id": frame["id"]}
        if frame["type"] == "write":
            request = [frame[key] for key in ("action", "kind", "parent", "data", "options")]
            self.writes.append(WriteRequest(self.get_document(f"User.{user_id}", "name"), *deepcopy(request)))
            try:
                response["result"] = self._apply_write(user_id, *request)
            except RejectedError as error:
                response["error"] = str(error)
        self._send_frame([socket], response)

    def _relay_emit(self, sender, user_id, frame):
        """Forward the emit `frame` to its recipients except `sender`, if the module's manifest declares a socket."""
        if not self.manifests.get(frame["event"].removeprefix("module."), {}).get("socket"):
            return
        recipients = frame.get("recipients", self._clients.values())
        sockets = [socket for socket, user in self._clients.items() if socket is not sender and user in recipients]
        self._send_frame(
            sockets, {"type": "emit", "event": frame["event"], "payload": frame["payload"], "userId": user_id}
        )

    def _apply_write(self, user_id, action, document_type, parent, data, options):
        """Validate, store and broadcast a write of `data` by `user_id`. Return the ids of the written documents."""
        with self._lock:
            self._validate_write(user_id, action, document_type, parent, data)
            if action == "create":
                data = [self._build_document(user_id, document_type, document_data) for document_data in data]
            elif action == "update":
                data = [
                    document_data
                    for document_data in data
                    if self._apply_system_constraints(document_type, parent, document_data)
                ]
            for document_data in data:
                getattr(self._database, f"{action}_document")(document_type, parent, document_data)
            if data:
                frame = {"type": "write", "action": action, "kind": document_type, "parent": parent, "userId": user_id}
                stored = self._collect_changed_sources(action, document_type, parent, data)
                self._send_frame(self._clients, frame | {"data": data, "options": options, "stored": stored})
            return [document_data["_id"] for document_data in data]

    def _validate_write(self, user_id, action, document_type, parent, data):
        """Raise RejectedError if an id in `data` is unknown or duplicated, or if `user_id` lacks permission."""
        user = self._database.get_stored_document(f"User.{user_id}")
        siblings = self._database.get_siblings(document_type, parent)
        for document_data in data:
            if action != "create":
                get_by_id(siblings, document_data["_id"])
            elif document_data.get("_id") in siblings:
                raise RejectedError(f"The id {document_data['_id']} already exists.")
            if not self._database.is_permitted(user, action, document_type, parent, document_data):
                raise RejectedError(f"User {user['name']} lacks permission to {action} {document_type}.")

    def _build_document(self, user_id, document_type, data):
        """Return a new `document_type` from `data`, with the defaults that depend on the system and `user_id`."""
        document = apply_defaults(document_type, data)
        if document_type == "Actor":
            document["system"] = merge_changes(deepcopy(self.system.actor_types[document["type"]]), document["system"])
            document["ownership"].setdefault(user_id, OWNER)
        elif document_type in ("ChatMessage", "Macro"):
            document["author"] = document["author"] or user_id
        return document

    def _apply_system_constraints(self, document_type, parent, changes):
        """Apply `veto` and `clamps` to an actor's `changes` in place. Return True if any change remains."""
        if document_type == "Actor" and (self.veto or self.clamps):
            actor = get_by_id(self._database.get_siblings(document_type, parent), changes["_id"])
            if self.veto and self.veto(actor, changes):
                return False
            for path, (minimum, maximum) in self.clamps.items():
                if (value := get_path_value(changes, path)) is not None and not minimum <= value <= maximum:
                    *parents, leaf_key = path.split(".")
                    ensure_path(changes, parents)[leaf_key] = min(max(value, minimum), maximum)
                    if merge_changes(deepcopy(actor), changes) == actor:
                        return False
        return len(changes) > 1

    def _collect_changed_sources(self, action, document_type, parent, data):
        """Return the source of each world document or token that a write changed, by UUID. None marks a deletion."""
        if parent and document_type != "Token":
            parts = parent.split(".")
            uuid = ".".join(parts[: 4 if "Token" in parts else 2])
            return {uuid: self._database.get_source(uuid)}
        uuids = (".".join(filter(None, (parent, document_type, document_data["_id"]))) for document_data in data)
        return {uuid: None if action == "delete" else self._database.get_source(uuid) for uuid in uuids}

    @staticmethod
    def _send_frame(sockets, frame):
        text = json.dumps(frame, ensure_ascii=False)
        for socket in sockets:
            with suppress(ConnectionClosed):
                socket.send(text)
