"""The fields for `get` and `set` other than pools and conditions, and the validation of actor files."""

from gloaming.rulesets.lens.abilities import format_ability, format_factions
from gloaming.rulesets.lens.sheet import POOLS, QUALITIES, Character, Lens, QualityModifier
from gloaming.sdk import OVERRIDE, Count, Value, normalize_name, read_flag, read_number

COUNT_FIELDS = ("void", "void-spent", "trauma", "xp", "karma")
FLAG_FIELDS = ("karma-used", "veteran")
QUALITY_FIELDS = {f"{pool}.{quality}": (pool, quality) for pool in POOLS for quality in QUALITIES}


def get_fields(actor: Character) -> dict[str, Value]:
    """Return the game's own fields of `actor` by name."""
    return {
        **{field: getattr(actor, field.replace("-", "_")) for field in (*COUNT_FIELDS, *FLAG_FIELDS)},
        **{field: actor.get_quality(pool, quality) for field, (pool, quality) in QUALITY_FIELDS.items()},
        **{f"{pool}.withered": actor.withered.get(pool, 0) for pool in POOLS},
        "abilities": ", ".join(format_ability(name, ability) for name, ability in actor.abilities.items()),
        "factions": format_factions(actor),
    }


def set_field(play: Lens, actor: Character, field: str, text: str) -> bool:
    """Parse `text` and assign it to `field` of `actor`. Return False if `field` is not a count, flag or Quality."""
    label = play.game.label(field)
    if field in COUNT_FIELDS or field in FLAG_FIELDS:
        value = read_flag(text, label) if field in FLAG_FIELDS else read_number(text, label, Count)
        play.change(actor, OVERRIDE, **{field.replace("-", "_"): value})
    elif field in QUALITY_FIELDS:
        pool, quality = QUALITY_FIELDS[field]
        if (bonus := read_number(text, label, QualityModifier)) != (before := actor.get_quality(pool, quality)):
            play.update(actor, qualities={**actor.qualities, pool: {**actor.qualities.get(pool, {}), quality: bonus}})
            play.emit_change(actor, field, before, bonus, OVERRIDE)
    else:
        return False
    return True


def list_zero_size_pools(actor: Character) -> list[str]:
    """Return the pools of `actor` whose maximum is 0, or an empty list for an NPC."""
    return [] if actor.npc else [pool for pool in POOLS if not actor.meters[pool].max]


def find_actor_problems(actor: Character) -> list[tuple[str, str]]:
    """Return a (field, message) pair for each zero-size pool and each blank or duplicate name of `actor`."""
    problems = [(f"meters.{pool}.max", "A PC has at least 1 in each pool.") for pool in list_zero_size_pools(actor)]
    for field, names, pools in (("abilities", actor.abilities, POOLS), ("factions", actor.factions, ())):
        used_names = {"", *pools}
        for name in names:
            if normalize_name(name) in used_names:
                problems.append((f"{field}.{name}", "That name is blank or already taken. Choose another."))
            used_names.add(normalize_name(name))
    return problems
