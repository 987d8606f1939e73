"""The frames of a large cast: outlines of NPCs, and the shortened entries of a snapshot."""

from gloaming.server.outlines import FULL_NPC_COUNT
from gloaming.server.subscriptions import SNAPSHOT_LINE_COUNT

SUBSCRIBE = {"type": "subscribe", "outlines": True}
APPLY_HEXED = {"type": "apply", "who": "npcs", "condition": "hexed", "custom": True}


def list_outline_names(frame):
    """Return the names of the actors of which `frame` has only an outline."""
    return [actor["name"] for actor in frame["actors"] if actor.get("outline")]


async def test_actor_is_an_outline_until_it_is_sent_in_full(gloam):
    gloam("init daggerheart")
    lines = [f"new Guard --npc --count {FULL_NPC_COUNT}", *(f"new {name} --npc --group pack" for name in "WXYZ")]
    gloam("run -", stdin="\n".join([*lines, "new Ana", "aspect add Scarred --on Z"]))
    daemon = gloam.start_daemon()
    async with daemon.connect_client() as page, daemon.connect_client() as program, daemon.connect_client() as gm:
        snapshot = await page.exchange_frame(SUBSCRIBE)
        assert list_outline_names(snapshot) == ["W", "X", "Y"]
        full_views = {view["name"]: view for view in (await program.exchange_frame({"type": "subscribe"}))["actors"]}
        response = await page.exchange_frame({"type": "expand", "ids": [full_views["W"]["id"], "missing", "table"]})
        assert response == {"type": "expanded", "actors": [full_views["W"]]}
        await gm.send_request(APPLY_HEXED | {"who": "X"})
        assert await page.receive_frame() == await program.receive_frame()

        await gm.send_request(APPLY_HEXED)
        update, full_update = await page.receive_frame(), await program.receive_frame()
        assert (list_outline_names(update), list_outline_names(full_update)) == (["Y"], [])
        views, full_views = ({view["name"]: view for view in frame["actors"]} for frame in (update, full_update))
        keys = ("id", "name", "npc", "seen", "groups", "conditions", "urgency")
        assert views == full_views | {"Y": {key: full_views["Y"][key] for key in keys} | {"outline": True}}


async def test_snapshot_has_the_first_lines_of_a_bulk_entry_as_its_update_had_them(hexenstein_cli):
    hexenstein_cli(f"new Guard --npc --aether 4 --count {SNAPSHOT_LINE_COUNT + 2}")
    daemon = hexenstein_cli.start_daemon()
    async with daemon.connect_client() as page, daemon.connect_client() as gm:
        await page.exchange_frame(SUBSCRIBE)
        await gm.send_request({"type": "spend", "who": "npcs", "amount": 1, "pool": "aether"})
        story = (await page.receive_frame())["log"][-1]["story"]
        story["lines"][SNAPSHOT_LINE_COUNT:] = [{"name": "", "parts": ["and 2 more"]}]
        assert (await page.exchange_frame(SUBSCRIBE))["log"][-1]["story"] == story


async def test_player_cannot_expand_an_npc(hexenstein_cli):
    hexenstein_cli("new Lurker --npc")
    daemon = hexenstein_cli.start_daemon()
    token = hexenstein_cli("pair --player ana").rpartition("=")[2]
    async with daemon.connect_client() as gm, daemon.connect_client(token) as player:
        ids = [actor["id"] for actor in (await gm.exchange_frame(SUBSCRIBE))["actors"]]
        assert "Lurker" not in str(await player.exchange_frame(SUBSCRIBE))
        assert (await player.exchange_frame({"type": "expand", "ids": ids}))["code"] == "forbidden"
