"""The baseline: a bare websockets server that durably commits one SQLite row a frame, and broadcasts it."""

import asyncio
import sqlite3
import sys

from websockets.asyncio.server import broadcast, serve


async def main(path):
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE frames (body)")

    async def commit_frames(socket):
        async for frame in socket:
            db.execute("INSERT INTO frames VALUES (?)", (frame,))
            broadcast(server.connections, frame)

    async with serve(commit_frames, "127.0.0.1", 0, compression=None) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
