"""The command line parser, and the usage examples of the verbs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloaming.engine.arguments import get_arguments
from gloaming.engine.command_line.parser import parse_line, split_line
from gloaming.errors import GloamingError
from gloaming.rulesets import list_game_names, load_game
from gloaming.workspace.registry import get_campaign_verbs

VERBS = get_campaign_verbs(load_game("hexenstein"))


@pytest.mark.parametrize("game", list_game_names())
def test_every_verb_has_help_and_an_example_that_parses(game):
    verbs = get_campaign_verbs(load_game(game))
    for tag, verb in verbs.items():
        if not verb.usage.internal:
            assert parse_line(verbs, verb.usage.example).command["type"] == tag
            assert verb.__doc__
            assert [name for name, argument in get_arguments(verb).items() if not argument.help] == []


def test_negative_numbers_are_values_and_options_go_anywhere():
    envelope = parse_line(VERBS, "set -n ana load -1 --dice -1,0 -m -5")
    assert envelope.command == {"type": "set", "who": "ana", "field": "load", "value": "-1"}
    assert (envelope.dry_run, envelope.dice, envelope.note) == (True, (-1, 0), "-5")


def test_typographic_quotes_group_words():
    assert split_line("new “Ana Reyes”") == ["new", "Ana Reyes"]
    assert split_line('new "Ana “Red” Reyes"') == ["new", "Ana “Red” Reyes"]


@given(
    st.lists(st.sampled_from([*VERBS, "ana", "1", "-1", "--", "-", "--dice", "-m", "'", "\\"]) | st.text(max_size=3))
)
def test_any_line_parses_or_raises_an_error_with_a_message(words):
    try:
        assert parse_line(VERBS, " ".join(words)).command["type"] in VERBS
    except GloamingError as error:
        assert error.message
