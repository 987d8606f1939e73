"""Evaluating the arithmetic in an active effect's value, which is never executed as code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

#: Returns the value of a reference such as `@stacks` or `ITEM.@system.resource.value`, or None if it is unknown.
type ReferenceResolver = Callable[[str], Any]

_MAX_FORMULA_LENGTH = 200
_REFERENCE_PATTERN = re.compile(r"(?:[A-Za-z]+\.)?@[\w.]+")
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda number: math.floor(number + 0.5),
}


def evaluate_formula(formula: object, resolve_reference: ReferenceResolver) -> float | None:
    """Return the value of `formula`, or None if it has dice, an unknown reference or anything but arithmetic."""
    if len(text := str(formula).strip()) > _MAX_FORMULA_LENGTH:
        return None
    text = _REFERENCE_PATTERN.sub(lambda match: f"({str(resolve_reference(match[0]))[:20]})", text)
    if not re.fullmatch(r"[\w\s.,()+*/-]+", text) or re.search(r"\d[A-Za-z]", text):
        return None
    try:
        value = _evaluate_node(ast.parse(text, mode="eval").body)
    except SyntaxError, ValueError, TypeError, ArithmeticError:
        return None
    return value if math.isfinite(value) else None


def _evaluate_node(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            return float(number)
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](_evaluate_node(left), _evaluate_node(right))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate_node(operand))
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_evaluate_node, arguments))
    raise ValueError(f"{type(node).__name__} is not arithmetic")
