"""A rule cannot store a value that the journal could not decode, whether it changes one actor or many."""

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.bounds import compute_valid_changes
from gloaming.engine.execution.inputs import GM
from gloaming.engine.rows import Meter
from gloaming.errors import CommandRefusedError
from tests.support.in_memory_campaign import InMemoryCampaign

#: Each returns fields for an actor that has 2 of 2 Aether and one stack of Marked.
INVALID_UPDATES = {
    "negative meter": lambda actor: {"meters": actor.meters | {"aether": Meter(-1, 2)}},
    "huge maximum": lambda actor: {"meters": actor.meters | {"aether": Meter(2, 10**12)}},
    "equal float": lambda actor: {"meters": actor.meters | {"aether": Meter(2.0, 2)}},
    "new negative meter": lambda actor: {"meters": actor.meters | {"luck": Meter(-1, 2)}},
    "zero stacks": lambda actor: {"conditions": {"marked": 0}},
    "new condition with zero stacks": lambda actor: {"conditions": {"marked": 1, "shy": 0}},
    "empty name": lambda actor: {"name": ""},
    "empty group": lambda actor: {"groups": ("",)},
    "integer flag": lambda actor: {"seen": 1},
    "previously unset field": lambda actor: {"secret_conditions": {"shy": 0}},
}


@pytest.fixture(name="play", params=[1, 20])
def open_play(request):
    """Yield a Play in which each of `request.param` actors has had a valid change."""
    lines = f"new Hero --aether 2 --flux 2 --count {request.param}", "apply all marked --custom"
    with InMemoryCampaign("hexenstein", *lines).campaign.open_view(GM) as play:
        for actor in play.actors():
            play.update(actor, meters=actor.meters | {"flux": Meter(1, 2)})
        yield play


def test_valid_changes_have_only_the_changed_fields(play):
    expected_changes = {actor.id: {"meters": {"flux": {"value": (2, 1)}}} for actor in play.actors()}
    assert compute_valid_changes(play) == expected_changes


@pytest.mark.parametrize("get_fields", INVALID_UPDATES.values(), ids=INVALID_UPDATES)
def test_one_invalid_value_refuses_the_command(play, get_fields):
    *_, actor = play.actors()
    play.update(actor, **get_fields(actor))
    with pytest.raises(CommandRefusedError, match="past a limit"):
        compute_valid_changes(play)


def test_invalid_new_actor_refuses_the_command(play):
    *_, actor = play.actors()
    play.put_entities({"new": replace(actor, id="new", name="Copy", conditions={"marked": 0})})
    with pytest.raises(CommandRefusedError, match=r"Copy's conditions past a limit"):
        compute_valid_changes(play)


def test_invalid_table_refuses_the_command(play):
    play.update(play.table, scene=0)
    with pytest.raises(CommandRefusedError, match="the scene past a limit"):
        compute_valid_changes(play)
