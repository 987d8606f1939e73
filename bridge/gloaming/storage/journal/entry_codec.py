"""The JSON form of an entry, which is the same in the journal and in history/.

An entry, its principal and its events are arrays, since keys would be a third of a typical entry. So a new field of
a principal or an event must be the last one, and have a default.
"""

from collections.abc import Iterable
from functools import cache, reduce
from io import BytesIO
from operator import or_
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import astuple

from gloaming.engine.base_game import BaseGame
from gloaming.engine.decode_errors import explain_validation_error
from gloaming.engine.events import Event
from gloaming.engine.execution.inputs import Inputs, Principal
from gloaming.engine.rows import Entity
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.entries import EditSource, Entry, EntryInput, build_entity_type

_encode_json = msgspec.json.Encoder().encode


def _define_array_type(struct_type: type[Struct]) -> Any:
    """Return a subclass of `struct_type` that is encoded as an array."""
    tag = struct_type.__struct_config__.tag or False
    return msgspec.defstruct(struct_type.__name__, [], bases=(struct_type,), array_like=True, frozen=True, tag=tag)


_EVENT_TYPES = {_define_array_type(event_type): event_type for event_type in get_args(Event.__value__)}
_EVENT_TAGS = {event_type: (event_type.__struct_config__.tag,) for event_type in _EVENT_TYPES.values()}
_PrincipalArray: Any = _define_array_type(Principal)
_EventArray: Any = reduce(or_, _EVENT_TYPES)


class _RareFields(Struct, frozen=True, omit_defaults=True):
    """The fields of `Entry` that follow `request`, in its order, and the revisions that a correction caused."""

    undone: bool = False
    corrects: dict[int, EntryInput] = {}
    by: int = 0
    revised: bool = False
    retold: bool = False
    removed_at: int | None = None
    first_number: int = 0
    sources: tuple[EditSource, ...] = ()
    revisions: tuple[Raw, ...] = ()


_NO_RARE_FIELDS = _RareFields()


class _EntryArray(Struct, array_like=True):
    number: Annotated[int, Meta(ge=1)]
    order: CommandEnvelope
    sender: _PrincipalArray
    inputs: Inputs
    events: list[_EventArray]
    changes: Raw
    rare_fields: _RareFields = _NO_RARE_FIELDS


_decode_array = msgspec.json.Decoder(_EntryArray).decode


def encode_entry(entry: Entry) -> bytes:
    """Return the JSON of `entry` without its request id.

    Raises:
        CommandRefusedError: If the result would not decode. Only decoding checks bounds, so one out-of-range value
            would make the journal permanently unreadable.
    """
    events = [_EVENT_TAGS[type(event)] + astuple(event) for event in entry.events]
    fields = [entry.number, entry.order, _get_principal_values(entry.sender), entry.inputs, events, entry.changes]
    rare_fields = _RareFields(*astuple(entry)[7:])
    body = _encode_json(fields if rare_fields == _NO_RARE_FIELDS else [*fields, rare_fields])
    try:
        _decode_array(body)
    except msgspec.ValidationError as error:
        path, reason = explain_validation_error(error)
        field = path.rpartition(".")[2] if "." in path else "result"
        raise CommandRefusedError(ErrorCode.LIMIT, f"The command's {field} cannot be stored: {reason}.") from None
    return body


def embed_revisions(body: bytes, revision_bodies: Iterable[bytes]) -> bytes:
    """Return `body`, the JSON of a correction, with `revision_bodies` as the last of its rare fields.

    They are consumed one at a time, since together they may be as large as the whole history.
    """
    buffer = BytesIO()
    for revision_body in revision_bodies:
        buffer.write(b"," if buffer.tell() else body.removesuffix(b"}]") + b',"revisions":[')
        buffer.write(revision_body)
    buffer.write(b"]}]" if buffer.tell() else body)
    return buffer.getvalue()


@cache
def get_entry_decoder(game: BaseGame) -> EntryDecoder:
    """Return the decoder for the entries of `game`."""
    return EntryDecoder(game)


class EntryDecoder:
    """Decodes the entries and entities of `game`. Its methods raise msgspec.DecodeError for invalid JSON."""

    def __init__(self, game: BaseGame) -> None:
        entity_type: Any = build_entity_type(game)
        pair_type: Any = tuple[entity_type | None, entity_type | None]
        self._decode_entity = msgspec.json.Decoder(entity_type).decode
        self._decode_changes = msgspec.json.Decoder(dict[str, pair_type | dict[str, Any]]).decode

    def decode_entity(self, body: bytes) -> Entity:
        """Return the entity in `body`."""
        return self._decode_entity(body)  # type: ignore[no-any-return]

    def decode_entry(self, body: bytes, request: str = "", *, with_changes: bool = True) -> Entry:
        """Return the entry in `body`, with the request id `request`. Its `changes` are empty without `with_changes`."""
        array = _decode_array(body)
        return Entry(
            array.number,
            array.order,
            Principal(*astuple(array.sender)),
            array.inputs,
            [_EVENT_TYPES[type(event)](*astuple(event)) for event in array.events],
            self._decode_changes(array.changes) if with_changes else {},
            request,
            *astuple(array.rare_fields)[:-1],
        )


def list_revision_bodies(body: bytes) -> list[bytes]:
    """Return the encoded revisions of earlier entries that the entry in `body` contains."""
    return list(map(bytes, _decode_array(body).rare_fields.revisions))


def _get_principal_values(principal: Principal) -> tuple[Any, ...]:
    """Return the values of `principal`, without the last ones if they have their defaults."""
    values, defaults = astuple(principal), Principal.__struct_defaults__
    count = len(values)
    while count > len(values) - len(defaults) and values[count - 1] == defaults[count - 1 - len(values)]:
        count -= 1
    return values[:count]
