"""Reporting the progress of a long correction to the client that asked for it."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from gloaming.campaign.campaign import Campaign
from gloaming.protocol.messages import Progress
from gloaming.server.client_socket import ClientSocket

_INTERVAL_SECONDS = 0.1


@contextmanager
def send_progress(campaign: Campaign, socket: ClientSocket, request_id: str) -> Iterator[None]:
    """Send `socket` a frame with `request_id` at intervals, for each long operation of `campaign` in the block."""

    def track_progress[T](items: Collection[T], description: str) -> Iterator[T]:
        due_time = 0.0
        for index, item in enumerate(items):
            if (now := time.monotonic()) >= due_time:
                socket.push_frame(Progress(request_id, description, index, len(items)))
                due_time = now + _INTERVAL_SECONDS
            yield item

    previous_tracker, campaign.track_progress = campaign.track_progress, track_progress
    try:
        yield
    finally:
        campaign.track_progress = previous_tracker
