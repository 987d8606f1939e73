"""`Client.follow_entries` yields each entry once, in order."""

import time
from itertools import islice
from types import SimpleNamespace

import pytest

from gloaming.client import log_follower
from gloaming.engine.verb import CommandEnvelope
from gloaming.storage.locks import is_lock_held
from tests.support.in_memory_campaign import InMemoryCampaign

MAX_POLL_COUNT = 20


@pytest.fixture(autouse=True)
def limit_polling(monkeypatch):
    """Raise TimeoutError instead of waiting for an entry that never comes."""
    polls = iter(range(MAX_POLL_COUNT))

    def sleep_briefly(_seconds):
        """Sleep for 10 ms, at most MAX_POLL_COUNT times."""
        if next(polls, None) is None:
            raise TimeoutError(f"No entry was yielded within {MAX_POLL_COUNT} polls.")
        time.sleep(0.01)

    monkeypatch.setattr(log_follower, "time", SimpleNamespace(sleep=sleep_briefly))


def read_numbers(entries, count):
    """Return the numbers of the next `count` of `entries`."""
    return [entry.number for entry in islice(entries, count)]


def test_the_start_is_fixed_at_the_call(client):
    new_entries, all_entries = client.follow_entries(), client.follow_entries(after=0)
    future_entries = client.follow_entries(after=3)
    responses = [client.run_line("spend ana 1 aether") for _ in range(3)]
    assert [(entry.number, entry.events) for entry in islice(new_entries, 3)] == [
        (response.entry, response.events) for response in responses
    ]
    assert read_numbers(all_entries, 4) == [1, 2, 3, 4]
    assert read_numbers(future_entries, 1) == [4]
    assert not is_lock_held(client.paths.create_lock())


def test_no_entry_is_missed_or_repeated_across_pages_and_daemons(client, campaign_cli, monkeypatch):
    monkeypatch.setattr(log_follower, "PAGE_SIZE", 2)
    entries = client.follow_entries()
    daemon = campaign_cli.start_daemon()
    responses = [client.run_line("spend ana 1 aether") for _ in range(3)]
    assert next(entries).events == responses[0].events
    daemon.kill()
    campaign_cli("spend ana 1 aether")
    assert read_numbers(entries, 3) == [3, 4, 5]
    client.run_line("undo")
    assert next(entries).corrects == (5,)
    client.run_line("amend 2 spend ana 2 aether")
    assert read_numbers(entries, 1) == [7]
    with pytest.raises(TimeoutError):
        next(entries)


def test_correcting_the_last_yielded_entry_does_not_repeat_it(client):
    entries = client.follow_entries()
    client.run_line("spend ana 1 aether")
    assert read_numbers(entries, 1) == [2]
    client.run_line("amend 2 spend ana 2 aether")
    assert read_numbers(entries, 1) == [3]


def test_following_continues_after_a_restore_reuses_entry_numbers(client, campaign_cli):
    campaign_cli("backup")
    entries = client.follow_entries()
    for _ in range(2):
        client.run_line("spend ana 1 aether")
    assert read_numbers(entries, 2) == [2, 3]
    campaign_cli("restore")
    responses = [client.run_line(line) for line in ("spend ana 1 void", "sunset", "sunrise")]
    assert [(entry.number, entry.verb) for entry in islice(entries, 3)] == [
        (response.entry, verb) for response, verb in zip(responses, ("spend", "sunset", "sunrise"), strict=True)
    ]


def test_an_idle_follower_stops_querying(client, monkeypatch):
    entries = client.follow_entries()
    requests, send_request = [], client.send_request
    monkeypatch.setattr(client, "send_request", lambda request: requests.append(request) or send_request(request))
    with pytest.raises(TimeoutError):
        next(entries)
    assert len(requests) == 2


def test_a_players_followed_log_has_no_secret_event():
    campaign = InMemoryCampaign("hexenstein", "new Ana", "new Wolf --npc --vitality 4", "hit ana,wolf 1")
    envelope = CommandEnvelope(command={"type": "log", "follow": True, "limit": 1})
    (gm_entry,) = campaign.send_envelope(envelope).value
    (player_entry,) = campaign.send_envelope(envelope, campaign.create_player("Ana")).value
    assert any(event.secret for event in gm_entry.events)
    assert player_entry.events == [event for event in gm_entry.events if not event.secret]
