"""Validation of `[triggers]` against a game and the rest of its settings. Characters are not checked: they change."""

import re
from collections.abc import Iterator
from typing import Any

from gloaming.engine.base_game import BaseGame
from gloaming.engine.conditions import normalize_condition_name
from gloaming.engine.selectors import EVENT_SELECTOR
from gloaming.engine.settings import KEY_PATTERN, Settings
from gloaming.engine.text.name_matching import build_unknown_error, match_name
from gloaming.engine.time.durations import parse_duration
from gloaming.engine.triggers.commands import parse_trigger_line
from gloaming.engine.triggers.index import parse_schedule
from gloaming.engine.verb import Verb
from gloaming.errors import CommandRefusedError, ErrorCode

_PARAMETERIZED_EVENTS = ("at:HH:MM", "every:DURATION", "gained:CONDITION", "lost:CONDITION", "empty:METER")


def list_trigger_issues(
    game: BaseGame, settings: Settings[Any], game_events: list[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the dotted key, the invalid value and the reason for each issue in the triggers of `settings`.

    `game_events` are the names of the events of `game` that take no argument.
    """
    if not settings.triggers:
        return
    validator = _Validator(game, settings, game_events)
    for name, config in settings.triggers.items():
        checks = [
            ("on", config.on, validator.validate_event),
            ("who", config.who, validator.validate_who),
            ("notify", config.notify, _validate_destination),
        ]
        for key, text, validate in (*checks, *(("run", line, validator.validate_line) for line in config.run)):
            try:
                validate(text)
            except CommandRefusedError as error:
                yield f"triggers.{name}.{key}", text, error.message


def _validate_destination(name: str) -> None:
    """Refuse a `notify` that is not a name. The message does not repeat it, since it may be a secret URL."""
    if name and not re.fullmatch(KEY_PATTERN, name):
        raise CommandRefusedError(
            ErrorCode.BAD_NAME,
            "It takes a name such as staff. A URL is a secret, which `gloam notify add NAME URL` keeps out of git.",
        )


class _Validator:
    """Its methods raise CommandRefusedError for a name that neither `game` nor `settings` defines."""

    def __init__(self, game: BaseGame, settings: Settings[Any], game_events: list[str]) -> None:
        self._game = game
        self._game_events = game_events
        self._rests = [event.removesuffix("-rest") for event in game.list_rest_events(settings)]
        self._meters = [*game.meters, *settings.meters]
        self._conditions = list(dict.fromkeys((*game.conditions, *settings.conditions, *self._list_made_up(settings))))

    def validate_event(self, on: str) -> None:
        kind, colon, argument = on.partition(":")
        if colon and kind in ("gained", "lost"):
            if argument not in self._conditions:
                raise self._build_condition_error(build_unknown_error(argument, "condition", self._conditions))
        elif colon and kind == "empty":
            if argument not in self._meters:
                raise build_unknown_error(argument, "meter", self._meters)
        elif on not in self._game_events and not (colon and parse_schedule(on)):
            raise build_unknown_error(on, "event", [*self._game_events, *_PARAMETERIZED_EVENTS])

    def validate_who(self, selector: str) -> None:
        if EVENT_SELECTOR in selector.casefold():
            raise CommandRefusedError(ErrorCode.SELECTOR, f"`who` limits {EVENT_SELECTOR}, so it cannot use it.")
        self._validate_selector(selector)

    def validate_line(self, line: str) -> None:
        envelope, verb = parse_trigger_line(self._game, line)
        command, tag = envelope.command, verb.get_tag()
        self._validate_selector(command.get("who", ""))
        if tag in ("apply", "clear") and not command.get("custom"):
            for name in command.get("conditions") or filter(None, [command.get("condition")]):
                self._validate_condition(name)
        if tag == "apply" and command.get("for"):
            parse_duration(command["for"])
        elif tag == "end":
            match_name(command["boundary"], self._game.boundaries, "boundary")
        elif tag == "rest" and command.get("kind") and self._rests:
            match_name(command["kind"], self._rests, "rest")
        elif tag in ("spend", "gain", "hit", "heal", "refresh"):
            for name in command.get("meters") or filter(None, [command.get("pool")]):
                match_name(name, self._list_pools(verb), "meter")

    def _list_pools(self, verb: Verb) -> list[str]:
        """Return the meters, and the pools that are not meters, such as those of the table."""
        spend = self._game.verbs["spend"]
        return list(dict.fromkeys((*self._meters, *getattr(verb, "pools", ()), *getattr(spend, "pools", ()))))

    def _validate_selector(self, selector: str) -> None:
        for term in selector.casefold().split(","):
            kind, _, argument = (operand := term.strip().removeprefix("not:")).partition(":")
            if kind == "has":
                self._validate_condition(argument)
            elif operand == "selected" or (kind == "event" and operand != EVENT_SELECTOR):
                raise CommandRefusedError(
                    ErrorCode.SELECTOR, f"A trigger cannot select {operand!r}. {EVENT_SELECTOR} selects its characters."
                )

    def _validate_condition(self, user_input: str) -> None:
        try:
            match_name(normalize_condition_name(user_input), self._conditions, "condition")
        except CommandRefusedError as error:
            raise self._build_condition_error(error) from None

    def _build_condition_error(self, error: CommandRefusedError) -> CommandRefusedError:
        return CommandRefusedError(error.code, f"{error.message} A table [conditions.NAME] declares one of your own.")

    def _list_made_up(self, settings: Settings[Any]) -> Iterator[str]:
        """Yield the name of each condition that a trigger creates with `apply --custom`."""
        for line in (line for config in settings.triggers.values() for line in config.run if "--custom" in line):
            try:
                command = parse_trigger_line(self._game, line)[0].command
            except CommandRefusedError:
                continue
            if command["type"] == "apply" and command.get("custom"):
                yield normalize_condition_name(command["condition"])
