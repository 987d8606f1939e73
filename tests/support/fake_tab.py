"""A fake Foundry tab that speaks the wire protocol with no browser, for testing the daemon's sync decisions."""

import json
from contextlib import ExitStack
from itertools import count

from websockets.sync.client import connect

from gloaming.storage.paths import CampaignPaths
from gloaming.storage.tokens import TokenStore

GM = {"id": "gm", "name": "Gwen", "gm": True}
CO_GM = {"id": "co", "name": "Cole", "gm": True}
NOON = 12 * 3600

_request_ids = count()


def build_player(*owned_uuids):
    """Return the user data of the player Alice, who owns the actors in `owned_uuids`."""
    return {"id": "alice", "name": "Alice", "owns": owned_uuids}


def build_actor(name, **fields):
    """Return the document data of the world actor `Actor.<name>`, with `fields` added."""
    return {"uuid": f"Actor.{name}", "name": name, **fields}


def build_token(token_id, base_name, **fields):
    """Return the document data of the unlinked token `token_id` of the actor `base_name`, with `fields` added."""
    return {
        "uuid": f"Scene.s.Token.{token_id}.Actor.{base_name}",
        "name": base_name,
        "base": f"Actor.{base_name}",
        **fields,
    }


class ServedCampaign:
    """A campaign of the game `rules` with a running daemon and a Foundry token.

    `setup_script` is run before the daemon starts, and `settings` is added to gloam.toml.
    """

    def __init__(self, gloam, rules, setup_script, settings=""):
        self.gloam = gloam
        gloam(f"init {rules}")
        self.add_settings(settings)
        gloam("run -", stdin=setup_script)
        self.issue_token()
        self.daemon = gloam.start_daemon()
        self._sockets = ExitStack()

    def add_settings(self, settings):
        """Add the TOML text `settings` to gloam.toml: top-level keys before the existing text, and tables after it."""
        path = self.gloam.root / "gloam.toml"
        parts = [path.read_text(encoding="utf-8"), settings]
        path.write_text("\n".join(parts if settings.startswith("[") else parts[::-1]), encoding="utf-8")

    def issue_token(self, keep_existing=False):
        """Issue a Foundry token as `self.token`. Earlier ones are revoked unless `keep_existing` is true."""
        self.token = TokenStore(CampaignPaths(self.gloam.root)).issue_token(
            "foundry", "Foundry", keep_existing=keep_existing
        )

    def restart_daemon(self):
        """Kill the daemon and start a new one."""
        self.daemon.kill()
        self.daemon = self.gloam.start_daemon()

    def open_connection(self, origin="http://localhost:30000", **hello_fields):
        """Connect from `origin`, send a hello frame with `hello_fields`, and return the FakeTab, even if rejected."""
        socket = self._sockets.enter_context(connect(self.daemon.url, origin=origin, proxy=None, max_size=None))
        return FakeTab(socket, {"token": self.token} | hello_fields)

    def connect_tab(
        self,
        *documents,
        user=GM,
        world="mill",
        time=NOON,
        last_synced_time=None,
        sun=None,
        system="",
        **snapshot_fields,
    ):
        """Return a FakeTab that has completed the handshake and, if it got the lease, sent its world snapshot.

        The snapshot consists of `documents` and `snapshot_fields`. `time` is the world time in seconds,
        `last_synced_time` is the time stored by the last sync, and `sun` is the sunrise and sunset hours.
        """
        tab = self.open_connection(foundry={"world": world, "user": user, "system": system})
        assert tab.handshake_response["type"] == "welcome", tab.handshake_response
        tab.world_snapshot = {"documents": documents, **snapshot_fields}
        tab.time, tab.last_synced_time, tab.sun = time, last_synced_time, sun
        tab.process_pending_frames()
        return tab

    def connect_cli(self):
        """Return a connection that is authenticated with the daemon's own token, as the CLI is."""
        return self.open_connection(None, token=self.daemon.token)

    def close(self):
        """Close every connection. The daemon keeps running."""
        self._sockets.close()


class FakeTab:
    """A client on `socket` that answers the daemon's Foundry frames and records them.

    `sync_frames` holds every sync frame, `desired_states` the latest desired state of each actor by UUID, and
    `sync_status` the latest status frame. Set `acknowledges_syncs` to False to simulate a tab that stalls.
    """

    def __init__(self, socket, hello_fields):
        self.socket = socket
        self.sync_frames, self.desired_states, self.sync_status = [], {}, None
        self.acknowledges_syncs = True
        self.time, self.last_synced_time, self.sun = NOON, None, None
        self.send_frame("hello", protocol=1, **hello_fields)
        self.handshake_response = self.receive_frame()

    def send_frame(self, frame_type, **fields):
        """Send a frame of `frame_type` with `fields`, without waiting for a response."""
        self.socket.send(json.dumps({"type": frame_type, **fields}))

    def send_request(self, frame_type, id=None, **fields):
        """Send a request of `frame_type` with `fields`, and return the response that has the same `id`."""
        id = id or f"frame-{next(_request_ids)}"
        self.send_frame(frame_type, id=id, **fields)
        while (frame := self.receive_frame()).get("id") != id:
            assert frame["type"] != "refused", frame
        return frame

    def process_pending_frames(self):
        """Make two round trips: the first may deliver a snapshot request, and the second the sync that follows it."""
        for _ in range(2):
            self.send_request("inspect")

    def send_and_sync(self, frame_type, **fields):
        """Send a request of `frame_type` with `fields`, process the resulting syncs, and return the response."""
        response = self.send_request(frame_type, **fields)
        self.process_pending_frames()
        return response

    def run_line(self, line, **fields):
        """Run the command `line`, assert that it succeeded, and return the response."""
        response = self.send_and_sync("ask", line=line, **fields)
        assert response["type"] == "done", response
        return response

    def get_field(self, subject_and_field):
        """Return the single value of `get <subject_and_field>`."""
        (value,) = self.run_line(f"get {subject_and_field}")["value"].values()
        return value

    def list_entries(self):
        """Return up to 1,000 journal entries, oldest first."""
        return self.run_line("log --limit 1000")["value"]

    def link_actor(self, name, character=None, **fields):
        """Link `Actor.<name>` to `character`, by default the character called `name`. Return the response."""
        return self.send_and_sync(
            "enrol", uuid=f"Actor.{name}", character=self.get_field(f"{character or name} id"), **fields
        )

    def report_changes(self, *documents, gone=(), user=GM):
        """Report that `user` created or updated `documents`, and deleted the UUIDs in `gone`."""
        self.send_frame("report", user=user, documents=documents, gone=gone)
        self.process_pending_frames()

    def move_clock(self, seconds):
        """Add `seconds`, which may be negative, to the world time, and report it to the daemon."""
        self.time += seconds
        self.send_frame("clock", time=self.time, mark=self.last_synced_time, sun=self.sun)
        self.process_pending_frames()

    def resolve_conflict(self, choice):
        """Answer the only open conflict prompt with `choice`, and return the response."""
        (prompt,) = self.sync_status["questions"]
        return self.send_and_sync("choose", question=prompt["id"], choice=choice)

    def get_flag(self, uuid):
        """Return the decoded flag in the desired state of the actor `uuid`, or {} if it has none."""
        return json.loads(self.desired_states.get(uuid, {}).get("flag", "{}"))

    def receive_frame(self):
        """Receive and return one frame, after replying to it as the module would."""
        frame = json.loads(self.socket.recv(timeout=30))
        if frame["type"] == "survey":
            clock = {"type": "clock", "time": self.time, "mark": self.last_synced_time, "sun": self.sun}
            self.send_frame("census", clock=clock, **self.world_snapshot)
        elif frame["type"] == "standing":
            self.sync_status = frame
        elif frame["type"] == "sync":
            self.sync_frames.append(frame)
            self.desired_states |= {actor_state["uuid"]: actor_state for actor_state in frame["actors"]}
            self.time = self.time if frame["time"] is None else frame["time"]
            self.last_synced_time = frame["mark"]
            if self.acknowledges_syncs:
                if frame["time"] is not None:
                    self.send_frame("clock", time=self.time, mark=self.last_synced_time, sun=self.sun)
                self.send_frame("synced", entry=frame["view"]["entry"])
        return frame
