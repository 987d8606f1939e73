"""Matching of user input against the names of actors, aspects, abilities, conditions and meters."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import lru_cache

from gloaming.engine import limits
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode

_WORD = re.compile(r"\w+")
#: The characters that phones and word processors substitute, by the ASCII text that they replace.
_TYPOGRAPHIC_VARIANTS = {"'": "‘’‚‛ʼ′´‹›", '"': "“”„‟″«»", "-": "‐‑‒–—―−", "...": "…"}  # noqa: RUF001
_ASCII_TABLE = {ord(variant): text for text, variants in _TYPOGRAPHIC_VARIANTS.items() for variant in variants}


@lru_cache(maxsize=1024)
def normalize_name(text: str) -> str:
    """Return `text` case-folded, in NFC, with single spaces and with ASCII punctuation, for comparing names."""
    return " ".join(text.lower().split()) if text.isascii() else _fold_case(text).translate(_ASCII_TABLE)


def _fold_case(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def list_word_suffixes(normalized: str) -> list[str]:
    """Return the suffixes of the name `normalized` that start at a word. A prefix of any of them matches the name."""
    return [normalized, *(normalized[word.start() :] for word in _WORD.finditer(normalized) if word.start())]


def sanitize_name(text: str, subject: str = "A name") -> str:
    """Return `text` as a name to store: in NFC, on one line and with single spaces.

    Raises:
        CommandRefusedError: If it is blank or has control characters. The message starts with `subject`.
    """
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name:
        raise CommandRefusedError(ErrorCode.BAD_NAME, f"{subject} cannot be blank.")
    if not name.isprintable() and any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise CommandRefusedError(ErrorCode.BAD_NAME, f"{subject} cannot contain control characters: {name!r}.")
    return name


def find_matches[T](user_input: str, candidates: Iterable[T], name: Callable[[T], str] = str) -> list[T]:
    """Return the `candidates` whose `name` best matches `user_input`.

    A full name ranks first, then a unique match of whole words, then a prefix of a word.
    """
    query = normalize_name(user_input)
    exact_matches, word_matches, prefix_matches = [], [], []
    for candidate in candidates if query else ():
        normalized = normalize_name(name(candidate))
        if normalized == query:
            exact_matches.append(candidate)
        elif query in normalized and (
            suffixes := [suffix for suffix in list_word_suffixes(normalized) if suffix.startswith(query)]
        ):
            prefix_matches.append(candidate)
            if any(not _WORD.match(suffix, len(query)) for suffix in suffixes):
                word_matches.append(candidate)
    if len(exact_matches) > 1:
        # Among names that differ only in typographic variants, the literal spelling selects one.
        literal_matches = [match for match in exact_matches if _fold_case(name(match)) == _fold_case(user_input)]
        return literal_matches or exact_matches
    return exact_matches or (word_matches if len(word_matches) == 1 else prefix_matches)


def match_name[T](user_input: str, candidates: Iterable[T], noun: str, name: Callable[[T], str] = str) -> T:
    """Return the one of `candidates` whose `name` matches `user_input`.

    Raises:
        CommandRefusedError: If none or several match. The message calls a candidate `noun`, such as "condition".
    """
    candidates = list(candidates)
    matches = find_matches(user_input, candidates, name)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise build_ambiguous_error(user_input, [name(candidate) for candidate in matches])
    raise build_unknown_error(user_input, noun, [name(candidate) for candidate in candidates])


def build_ambiguous_error(user_input: str, names: list[str]) -> CommandRefusedError:
    """Return the error for `user_input` that matches all of `names`."""
    return CommandRefusedError(
        ErrorCode.AMBIGUOUS, f"{user_input!r} could be {format_list(names, 'or')}. Type more of it."
    )


def build_unknown_error(user_input: str, noun: str, names: list[str]) -> CommandRefusedError:
    """Return the error for `user_input` that names no `noun`, with the closest of `names` as suggestions."""
    user_input = user_input[: limits.NAME_LENGTH]
    query = normalize_name(user_input)
    # Fuzzy matching is slow, so a long list is first filtered to names that start with a bigram of the input.
    bigrams = {query[index : index + 2] for index in range(len(query))}
    candidates = names if len(names) < 200 else [name for name in names if name[:2].casefold() in bigrams][:200]
    names_by_word = {
        word: name for name in candidates for word in (*normalize_name(name).split(), normalize_name(name))
    }
    suggestions = list(dict.fromkeys(names_by_word[word] for word in get_close_matches(query, names_by_word)))
    if suggestions:
        hint = f" Did you mean {format_list(suggestions, 'or')}?"
    else:
        hint = f" Choose from {format_list(names, 'or', max_count=15)}." if names else ""
    return CommandRefusedError(ErrorCode.UNKNOWN, f"There is no {noun} called {user_input!r}.{hint}")
