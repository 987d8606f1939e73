"""The task that fires timers and sun events in real time, when a campaign uses the wall clock."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.execution.inputs import GM
from gloaming.engine.time.clock import get_next_event_time
from gloaming.engine.time.durations import MINUTE
from gloaming.errors import GloamingError


async def run_wall_clock(campaign: Campaign, on_tick: Callable[[], None]) -> None:
    """Commit each event of `campaign` when it is due, and call `on_tick` afterwards, until cancelled.

    It also ticks each minute, which updates the displayed time and detects that the machine was suspended.
    """
    committed = asyncio.Event()

    def handle_commit(commit: Commit) -> None:
        if campaign.get_epoch() is not None:
            committed.set()

    campaign.listeners.append(handle_commit)
    while True:
        timeout = None
        if (epoch := campaign.get_epoch()) is not None:
            # The next command runs the same events, and reports their error. The next tick retries.
            with suppress(GloamingError):
                campaign.commit_tick()
                on_tick()
            with campaign.open_view(GM) as play:
                next_minute = play.now + MINUTE - (epoch + play.now) % MINUTE
                timeout = epoch + get_next_event_time(play, next_minute) - time.time()
        committed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(committed.wait(), timeout and min(timeout, MINUTE))
