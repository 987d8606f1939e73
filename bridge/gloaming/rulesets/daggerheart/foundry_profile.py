"""The paths at which the Foundryborne system stores a Daggerheart character's fields."""

from gloaming.sdk import FieldSource, FoundryProfile

_IDENTITIES = ("class", "ancestry", "community")
_COMMON_FIELDS = {"experiences": "experience"}

FOUNDRYBORNE = FoundryProfile(
    marker_keys=frozenset({"motivesAndTactics", "impulses"}),
    creation_sources={
        "motives": FieldSource("text", "system.motivesAndTactics"),
        "experience": FieldSource("bonuses", "system.experiences", default_bonus=2),
        **{name: FieldSource("item", name) for name in _IDENTITIES},
        "background": FieldSource("paragraphs", "system.biography.background"),
        "connection": FieldSource("paragraphs", "system.biography.connections"),
    },
    roll_verb="foundryborne-roll",
    sheet_verb="foundryborne-sheet",
    pc_fields=_COMMON_FIELDS | {name: name for name in (*_IDENTITIES, "background")} | {"connections": "connection"},
    npc_fields=_COMMON_FIELDS | {name: name for name in ("motives", "impulses", "difficulty")},
    derived_fields=frozenset({"experiences"}),
    pc_only_maximums=frozenset({"hope.max"}),
)
