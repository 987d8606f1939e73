"""Decoding YAML, as `fvtt package unpack --yaml` writes it, to the values that the same data has in JSON."""

import re
from typing import Any

import msgspec
import yaml

from gloaming.engine import limits
from gloaming.engine.validation_issue import ValidationError, ValidationIssue

#: PyYAML composes nodes recursively, so deep nesting could overflow the stack.
_MAX_DEPTH = 64
#: What a value counts towards `limits.YAML_ALIAS_BYTES`, in addition to its text.
_NODE_BYTES = 16


class _Loader(yaml.CSafeLoader):
    """A safe loader with the scalars of JSON. In YAML 1.1, the name `No` is false and the score `012` is 10."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = set()
        for key_node in (key_node for key_node, _ in node.value if isinstance(key_node, yaml.ScalarNode)):
            if key_node.value in keys:
                raise _build_error(f"{key_node.value[:40]} is written twice. Delete one.", key_node.start_mark)
            keys.add(key_node.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern, _first_characters in (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"[-+]?(?:0|[1-9][0-9]{0,17})", "-+0123456789"),
    ("float", r"[-+]?[0-9]+\.[0-9]+", "-+0123456789"),
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), _first_characters)


def decode_yaml(text: str) -> Any:
    """Return the document in `text`, or a list of them if there are several.

    Raises:
        ValidationError: If `text` is malformed, has a duplicate key or an unknown tag, or exceeds a limit.
    """
    try:
        _validate_size(text)
        documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
        documents = msgspec.to_builtins(documents, str_keys=True)
    except yaml.MarkedYAMLError as error:
        raise _build_error(f"This is not valid YAML: {error.problem}.", error.problem_mark) from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        # A scalar with an explicit tag, such as `!!int x`, raises the error of its conversion.
        raise _build_error(f"This is not valid YAML: {str(error).partition('\n')[0][:100]}.", None) from None
    if not documents:
        raise _build_error("This file is empty.", None)
    return documents[0] if len(documents) == 1 else documents


def _validate_size(text: str) -> None:
    """Raise ValidationError if `text` is nested too deeply, or its aliases expand too far. No value is built."""
    sizes_by_anchor: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    total_size = alias_size = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            sizes_by_anchor[event.anchor] = size = _NODE_BYTES + len(event.value)
            total_size += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total_size))
            # An alias inside its own anchor would expand without end.
            sizes_by_anchor[event.anchor] = limits.YAML_ALIAS_BYTES + 1
            total_size += _NODE_BYTES
            if len(open_collections) > _MAX_DEPTH:
                raise _build_error("This is nested too deeply.", event.start_mark)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_size = open_collections.pop()
            sizes_by_anchor[anchor] = total_size - start_size
        elif isinstance(event, yaml.AliasEvent):
            size = sizes_by_anchor.get(event.anchor, 0)
            total_size, alias_size = total_size + size, alias_size + size
            if alias_size > limits.YAML_ALIAS_BYTES:
                limit = f"{limits.YAML_ALIAS_BYTES // 2**20} MB"
                raise _build_error(f"Its aliases expand to more than the limit of {limit}.", event.start_mark)


def _build_error(message: str, mark: Any) -> ValidationError:
    return ValidationError(ValidationIssue("", message, mark.line + 1 if mark else 0))
