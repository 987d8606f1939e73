"""Two clones of one campaign."""

import pytest

from tests.support.git_clone import GitClone


@pytest.fixture
def clones(tmp_path):
    """Two clones of a Hexenstein campaign with Ana and Bo, at the same commit."""
    desktop, laptop = GitClone.create_pair(tmp_path)
    with desktop, laptop:
        yield desktop, laptop


@pytest.fixture
def desktop(clones):
    """The clone that created the campaign."""
    return clones[0]


@pytest.fixture
def laptop(clones):
    """The other clone, which has no journal yet."""
    return clones[1]
