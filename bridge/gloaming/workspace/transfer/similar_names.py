"""Finding the existing actor of which a new name may be a respelling, in time linear in the number of names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from gloaming.engine.play import Play
from gloaming.engine.text.name_matching import normalize_name

#: Shorter names that differ in one letter, such as Bear and Boar, are rarely the same.
_MIN_SUBSTITUTION_LENGTH = 5
_MIN_SHARED_LENGTH = 3
#: Only this many initial letters are compared.
_MAX_LENGTH = 40


def find_similar_names(play: Play, new_names: Sequence[str]) -> dict[str, str]:
    """Return, for each of `new_names` that has one, the name of an actor in `play` that is nearly the same.

    That is one with other accents, punctuation or word order, with one letter changed, or with or without a surname.
    """
    existing_names = [actor.name for actor in play.actors()] if new_names else []
    if not existing_names:
        return {}
    new_names_by_key: dict[str, str] = {}
    for name in new_names:
        for key in _iterate_keys(name, "<", ">"):
            new_names_by_key.setdefault(key, name)
    similar_names: dict[str, str] = {}
    for existing_name in existing_names:
        for key in _iterate_keys(existing_name, ">", "<"):
            if (name := new_names_by_key.get(key, "")) and normalize_name(name) != normalize_name(existing_name):
                similar_names.setdefault(name, existing_name)
    return similar_names


def _iterate_keys(name: str, whole_mark: str, part_mark: str) -> Iterator[str]:
    """Yield keys that a similar name shares, if its keys are built with the two marks swapped.

    The marks make a whole name match a part of another, but not two parts each other. Numbered names such as
    `Goblin 2` and `Goblin 3` share no key.
    """
    text = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name).casefold())
    words, number = re.findall(r"[^\W\d_]+", text), "".join(re.findall(r"\d", text))
    letters = "".join(words)[:_MAX_LENGTH]
    if not letters:
        return
    yield from (f"{number}={letters}", f"{number}={''.join(sorted(words))}", f"{number}{whole_mark}{letters}")
    deletions = [letters[:index] + letters[index + 1 :] for index in range(len(letters))]
    yield from (f"{number}{part_mark}{part}" for part in (words[0], *deletions) if len(part) >= _MIN_SHARED_LENGTH)
    if len(letters) >= _MIN_SUBSTITUTION_LENGTH:
        yield from (f"{number}~{deletion}" for deletion in deletions)
