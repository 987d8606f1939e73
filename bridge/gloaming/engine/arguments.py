"""Descriptions of a Struct's fields, from which the command line, forms and reference pages are built."""

from functools import cache
from typing import Any, Literal, get_args, get_origin

from msgspec import NODEFAULT, Struct, inspect, structs

from gloaming.engine import limits
from gloaming.engine.controls import Control, derive_control, format_label, remove_command_line_text
from gloaming.engine.values import read_choice, read_flag, read_number
from gloaming.engine.verb import Access, Query, Verb

type ArgumentKind = Literal["text", "number", "flag", "choice", "data"]


class Argument(Struct, frozen=True, omit_defaults=True):
    """The name, type and constraints of one argument of a verb, or of one house rule."""

    name: str
    kind: ArgumentKind
    help: str = ""
    required: bool = False
    default: Any = None
    #: Whether it takes a list of values.
    many: bool = False
    choices: tuple[Any, ...] = ()
    min: int | None = None
    max: int | None = None
    duration: bool = False
    #: Whether it is a nested command, which takes the rest of the command line.
    line: bool = False
    control: Control = Control()


class Form(Struct, frozen=True, omit_defaults=True):
    """The data that a client needs to prompt for a verb's arguments."""

    verb: str
    help: str
    access: Access
    arguments: tuple[Argument, ...]
    gm_fields: tuple[str, ...] = ()
    label: str = ""
    #: `help` without command-line syntax.
    hint: str = ""
    #: Whether the verb is read-only.
    query: bool = False


@cache
def get_arguments(struct: type[Struct]) -> dict[str, Argument]:
    """Return the arguments of `struct` by encoded name, which differs from the attribute for a Python keyword."""
    struct_info = inspect.type_info(struct)
    assert isinstance(struct_info, inspect.StructType)
    field_pairs = zip(struct_info.fields, structs.fields(struct), strict=True)
    return {field.encode_name: _describe_field(struct, field, declared.type) for field, declared in field_pairs}


def read_argument(argument: Argument, text: str, subject: str) -> Any:
    """Parse `text` as one value of `argument`.

    Raises:
        CommandRefusedError: If `text` is invalid. The message refers to the argument as `subject`.
    """
    if argument.kind == "flag":
        return read_flag(text, subject)
    if argument.kind == "number":
        return read_number(text, subject)
    if argument.kind == "choice":
        return read_choice(text, subject, argument.choices)
    return text


def format_option(name: str) -> str:
    """Return the command-line option for the field `name`, such as `--dry-run`."""
    return f"--{name.replace('_', '-')}"


def get_verb_summary(verb: type[Verb]) -> str:
    """Return the first line of the help text of `verb`."""
    return (verb.__doc__ or "").strip().partition("\n")[0]


def build_form(verb: type[Verb]) -> Form:
    """Return the form for the arguments of `verb`."""
    usage, tag, summary = verb.usage, verb.get_tag(), get_verb_summary(verb)
    return Form(
        tag,
        summary,
        usage.access,
        tuple(get_arguments(verb).values()),
        tuple(usage.gm_fields.split()),
        usage.label or format_label(tag),
        remove_command_line_text(summary),
        issubclass(verb, Query),
    )


def _is_essential(struct: type[Struct], field: inspect.Field) -> bool:
    """Return True if `field` of `struct` is required or positional, or describes the sheet that `new` creates."""
    usage = getattr(struct, "usage", None)
    is_positional = usage is not None and field.encode_name in usage.positional.split()
    return field.required or is_positional or struct.__struct_config__.tag == "new"


def _list_choices(annotation: Any) -> tuple[Any, ...]:
    """Return the literals in `annotation` in declaration order, which `msgspec.inspect` does not preserve."""
    annotation = getattr(annotation, "__value__", annotation)
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for inner in get_args(annotation) for choice in _list_choices(inner))


def _describe_field(struct: type[Struct], field: inspect.Field, annotation: Any) -> Argument:
    attributes: dict[str, Any] = {"required": field.required}
    if field.default is not NODEFAULT:
        attributes["default"] = field.default
    type_info = _unwrap_type(field.type, attributes)
    is_selector = isinstance(type_info, inspect.StrType) and type_info.max_length == limits.SELECTOR_LENGTH
    declared_control = Control(
        format_label(field.encode_name),
        remove_command_line_text(attributes.get("help", "")),
        picker="actor" if is_selector else "",
        folded=not _is_essential(struct, field),
    )
    overrides = attributes.pop("control_overrides", {})
    attributes["control"] = derive_control(
        str(struct.__struct_config__.tag), field.encode_name, declared_control, overrides
    )
    match type_info:
        case inspect.BoolType():
            return Argument(field.encode_name, "flag", **attributes)
        case inspect.IntType():
            return Argument(field.encode_name, "number", min=type_info.ge, max=type_info.le, **attributes)
        case inspect.LiteralType():
            return Argument(field.encode_name, "choice", choices=_list_choices(annotation), **attributes)
        case inspect.StrType():
            return Argument(field.encode_name, "text", **attributes)
        case _:
            return Argument(field.encode_name, "data", **attributes)


def _unwrap_type(type_info: inspect.Type, attributes: dict[str, Any]) -> inspect.Type:
    """Return the item type inside the metadata, unions and lists of `type_info`, and record those in `attributes`."""
    while True:
        match type_info:
            case inspect.Metadata():
                if description := (type_info.extra_json_schema or {}).get("description"):
                    attributes.setdefault("help", description)
                attributes.update(type_info.extra or {})
                type_info = type_info.type
            case inspect.UnionType():
                type_info = next(member for member in type_info.types if not isinstance(member, inspect.NoneType))
            case inspect.VarTupleType() | inspect.ListType():
                attributes["many"] = True
                type_info = type_info.item_type
            case _:
                return type_info
