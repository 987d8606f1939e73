"""The contents of a file: an actor or the table, its game objects, and the version that the file was written from."""

from functools import cache, reduce
from hashlib import blake2b
from operator import or_
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from gloaming.engine.base_game import BaseGame
from gloaming.engine.rows import Actor, GameObject, Id, TableState
from gloaming.engine.state import State
from gloaming.engine.values import about
from gloaming.storage.file_format import FORMAT, Format

type DocumentKind = Literal["actor", "table"]
#: A decoded JSON object, such as a serialized document.
type JsonObject = dict[str, Any]

TABLE_FILE = "table.json"

_encode_canonical_json = msgspec.json.Encoder(order="deterministic").encode


class Document(Struct, frozen=True):
    """The decoded contents of an actor file or of table.json."""

    #: An actor's id is empty if its file has none yet.
    entity: Actor | TableState
    game_objects: tuple[GameObject, ...] = ()
    version: str = ""

    @property
    def kind(self) -> DocumentKind:
        """Whether `entity` is an actor or the table."""
        return "actor" if isinstance(self.entity, Actor) else "table"

    @property
    def owner_id(self) -> str:
        """The `owner` of this document's game objects: the actor's id, or "" for the table."""
        return self.entity.id if isinstance(self.entity, Actor) else ""

    def compute_digest(self) -> str:
        """Return the hash of `entity` and `game_objects`, which is the same on every machine."""
        return blake2b(_encode_canonical_json((self.entity, self.game_objects)), digest_size=8).hexdigest()

    def is_unedited(self) -> bool:
        """Return True if `version` has the digest of the contents, which are then a state that commands produced."""
        return bool(self.version) and self.version.endswith(self.compute_digest())

    def has_same_contents(self, other: Document) -> bool:
        """Return True if `other` has an equal entity and equal game objects, whatever its `version`."""
        return self.entity == other.entity and self.game_objects == other.game_objects


def build_document(state: State, entity_id: str) -> Document | None:
    """Return the document of the actor or table with `entity_id`, or None if `state` has neither."""
    entity = state.entities.get(entity_id)
    if not isinstance(entity, (Actor, TableState)):
        return None
    if (index_key := f"owner:{entity_id if isinstance(entity, Actor) else ''}") not in state.index:
        return Document(entity)
    owned_entities = (state.entities[owned_id] for owned_id in state.list_ids(index_key))
    return Document(entity, tuple(owned for owned in owned_entities if isinstance(owned, GameObject)))


def serialize_document(game: BaseGame, document: Document, version: str = "") -> JsonObject:
    """Return `document` as a JSON object that is labelled with `version`, with its keys in file order."""
    data: JsonObject = {"rules": game.name, "format": FORMAT, "version": version} | msgspec.to_builtins(document.entity)
    del data["row"]
    if game.piece_types:
        data["pieces"] = msgspec.to_builtins(document.game_objects)
    return data


def format_json_file(data: JsonObject, schema_link: str = "") -> bytes:
    """Return `data` as indented JSON with a final newline. A nonempty `schema_link` is written first, as `$schema`."""
    encoded = msgspec.json.encode({"$schema": schema_link} | data if schema_link else data)
    return msgspec.json.format(encoded, indent=2) + b"\n"


@cache
def get_file_type(game: BaseGame, kind: DocumentKind) -> type[Struct]:
    """Return the Struct type of a file of `kind`: the entity type of `game`, plus file-only and optional fields."""
    version_help = "What Gloaming wrote this file from. Leave it: your edit is the difference from that version."
    fields: list[Any] = [
        ("schema", Annotated[str, about("For editors.")], msgspec.field(default="", name="$schema")),
        ("rules", Annotated[Literal[game.name], about("The game.")], game.name),
        ("format", Format, FORMAT),
        ("version", Annotated[str, about(version_help)], ""),
    ]
    if game.piece_types:
        objects_type: Any = tuple[reduce(or_, game.piece_types), ...]  # type: ignore[misc]
        fields.append(("pieces", Annotated[objects_type, about("Its cards, waiting offers and latest roll.")], ()))
    if kind == "actor":
        fields += [
            ("id", Annotated[Id | UnsetType, about("Never changes. Leave it out of a new file.")], UNSET),
            ("seen", Annotated[bool | UnsetType, about("Whether players know its name: always, for a PC.")], UNSET),
        ]
    base_type = game.actor_type if kind == "actor" else game.table_type
    options: Any = {"kw_only": True, "frozen": True, "tag": False, "namespace": {"__doc__": base_type.__doc__}}
    return msgspec.defstruct(f"{kind.capitalize()}File", fields, bases=(base_type,), **options)


def convert_file_struct(game: BaseGame, file_struct: Struct) -> Document:
    """Return the document in `file_struct`, an instance of a `get_file_type` type, with defaults for unset fields."""
    fields = asdict(file_struct)
    del fields["schema"], fields["rules"], fields["format"]
    version, game_objects = fields.pop("version"), fields.pop("pieces", ())
    if game_objects:
        game_objects = tuple(sorted(game_objects, key=lambda game_object: game_object.id))
    if isinstance(file_struct, TableState):
        return Document(game.table_type(**fields), game_objects, version)
    if fields["id"] is UNSET:
        fields["id"] = ""
    if fields["seen"] is UNSET:
        fields["seen"] = not fields["npc"]
    return Document(game.actor_type(**fields), game_objects, version)
