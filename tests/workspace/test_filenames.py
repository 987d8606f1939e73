"""Generating portable file names for actors."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloaming.workspace.documents.filenames import generate_file_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Zoë Müller", "zoe-muller.json"), ("../../Bo", "bo.json"), ("Иван", "иван.json"), ("???", "actor.json")],
)
def test_file_name_is_derived_from_actor_name(name, expected):
    assert generate_file_name(name, "id", ()) == expected


@pytest.mark.parametrize("name", ["CON", "nul.", "Com1", "Table!", "ANA"])
def test_reserved_or_used_name_gets_suffix(name):
    assert len(generate_file_name(name, "id", {"ana.json"}).partition("-")[2]) == len("01234567.json")


@given(st.text(max_size=100))
def test_generated_file_name_is_portable(name):
    file_name = generate_file_name(name, "id", ())
    assert not set(file_name.removesuffix(".json")) & set('<>:"/\\|?*. \0')
    assert file_name.isprintable() and file_name == file_name.casefold() and len(file_name.encode()) < 240
