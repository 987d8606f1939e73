"""Character creation."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.custom.sheet import Character, Custom, get_declaration, parse_stat
from gloaming.sdk import (
    MAX_LIST_LENGTH,
    BoundedText,
    CommandRefusedError,
    Count,
    ErrorCode,
    ImportProfile,
    Meter,
    Usage,
    about,
    build_unknown_error,
    cast,
    form_field,
    normalize_condition_name,
    read_number,
)


class New(cast.New, frozen=True):
    """Add a character, with the stats and maximums of gloam.toml unless you set its own."""

    usage = Usage("name", "new Ana --set might=2 --set hp=12", section="Cast")
    import_profile = ImportProfile(has_declared_meters=True)

    set: Annotated[
        tuple[BoundedText, ...],
        MAX_LIST_LENGTH,
        about("A stat or a meter's maximum, as FIELD=VALUE. Repeat it for more."),
        form_field("Stats and maximums", hint="Type each as a name, = and a number."),
    ] = ()

    def build(self, play: Custom, blank: Character) -> Character:
        """Return `blank` with every stat and meter. Raise CommandRefusedError if an item of `set` is invalid."""
        declaration = get_declaration(play)
        stats = dict(declaration.stats)
        maximums = {name: config.max for name, config in declaration.meters.items()}
        for assignment in self.set:
            user_input, separator, text = assignment.partition("=")
            if not separator:
                raise CommandRefusedError(
                    ErrorCode.INVALID, f"{assignment!r} needs a value. Write it like {assignment or 'name'}=2."
                )
            field = normalize_condition_name(user_input.replace("_", "-"))
            if field in stats:
                stats[field] = parse_stat(text, play.game.label(field))
            elif (meter_name := field.removesuffix(".max")) in maximums:
                maximums[meter_name] = read_number(text, play.game.label(meter_name), Count)
            else:
                raise build_unknown_error(user_input, "stat or meter", [*stats, *maximums])
        meters = {name: Meter(declaration.meters[name].get_start(size), size) for name, size in maximums.items()}
        return replace(blank, stats=stats, meters=meters)
