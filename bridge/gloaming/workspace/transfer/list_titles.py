"""Classifying a cast list as PCs or NPCs by its title or by the name of its sheet."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

type ListKind = Literal["pc", "npc", "mixed"]

#: A longer text is a sentence, such as an instruction, and not a title.
_MAX_TITLE_WORDS = 10
#: A singular noun counts only as the subject of the title, so `Monster Stats` matches and `Monster Hunters` does not.
_NPC_PATTERN = re.compile(
    r"\b(?:npcs?|non ?player|[gd]m (?:characters?|pcs?|only)|bestiary|opposition|stat ?blocks?|bad guys|bosses"
    r"|enemies|adversaries|henchmen|(?:monster|villain|foe|antagonist|opponent|creature|minion|environment|hostile)s)\b"
    r"|\b(?:enemy|adversary|monster|villain|foe|antagonist|opponent|creature|minion|environment|boss)"
    r"(?: (?:list|roster|sheet|table|stat|character|name)s?)*$"
)
_PC_PATTERN = re.compile(r"\b(?:pcs?|players?|party|hero(?:es)?|adventurers|protagonists)\b")
_CONJUNCTION_PATTERN = re.compile(r"[&+/,]|\b(?:and|or|vs|versus)\b")


def classify_titles(titles: Iterable[str]) -> ListKind | None:
    """Return the kind of characters that `titles` name, or None if they name none. An NPC title takes precedence."""
    kinds = set(map(_classify_title, titles))
    precedence: tuple[ListKind, ...] = ("npc", "mixed", "pc")
    return next((kind for kind in precedence if kind in kinds), None)


def _classify_title(title: str) -> ListKind | None:
    """Return the kind that `title` names: "npc" for `Enemies of the Party`, and "mixed" for `Party and Enemies`."""
    if len(title.split()) > _MAX_TITLE_WORDS:
        return None
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", title[:200])).casefold()
    phrases = [" ".join(re.findall(r"[^\W\d_]+", part)) for part in _CONJUNCTION_PATTERN.split(text)]
    other_phrases = [phrase for phrase in phrases if not _NPC_PATTERN.search(phrase)]
    has_pcs = any(map(_PC_PATTERN.search, other_phrases))
    if len(other_phrases) < len(phrases):
        return "mixed" if has_pcs else "npc"
    return "pc" if has_pcs else None
