"""What a game declares about the spreadsheets that describe its characters."""

from msgspec import Struct


class ImportProfile(Struct, frozen=True):
    """The vocabulary of a game's cast lists and stat blocks. Headings match in any case, spacing and punctuation."""

    #: By heading, the argument of `new` or the field of `set` that it means.
    aliases: dict[str, str] = {}
    #: By heading, the field that it may mean. The column is ignored, and that field is suggested for `--map`.
    suggestions: dict[str, str] = {}
    #: The arguments of `new` that only an NPC has, which mark a row as a stat block.
    npc_arguments: tuple[str, ...] = ()
    #: The arguments of `new` that a stat block does not have.
    pc_arguments: tuple[str, ...] = ()
    #: The meters for which a stat block lists the maximum under the meter's own name.
    npc_maximums: tuple[str, ...] = ()
    #: By argument of `new`, a word with which a stat block starts a cell that has no value.
    blank_words: dict[str, str] = {}
    #: The fields that `reset_actor` clears but that belong on the sheet, and so in an actor CSV.
    progress_fields: tuple[str, ...] = ()
    #: Whether the meters of gloam.toml are the game's own. Then a pool's name is the heading of its maximum, and an
    #: actor CSV has a column for every maximum.
    has_declared_meters: bool = False
