"""Finding the line of a key in the files that users edit."""

import pytest

from gloaming.engine.text.key_lines import find_json_key_line, find_toml_key_line

JSON_TEXT = '{\n"max": 1,\n"meters": {\n"void": {\n"max": 2}},\n"pieces": [{\n"text": ""}]}'
TOML_TEXT = 'max = 1\n# [meters.grit]\n[meters.grit]\nsoft-max = 2\n"max" = 3\n'


@pytest.mark.parametrize(
    ("path", "expected_line"),
    [("max", 2), ("meters.void.max", 5), ("meters.void.value", 4), ("pieces[0].text", 7), ("name", 0)],
)
def test_json_key_line_is_that_of_deepest_present_key(path, expected_line):
    assert find_json_key_line(JSON_TEXT, path) == expected_line


@pytest.mark.parametrize(
    ("path", "expected_line"), [("max", 1), ("meters.grit.max", 5), ("meters.grit.reset", 3), ("house", 0)]
)
def test_toml_key_line_skips_comments_and_longer_keys(path, expected_line):
    assert find_toml_key_line(TOML_TEXT, path) == expected_line
