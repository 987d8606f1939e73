"""The public API for rule sets. A built-in rule set imports only this module and its own package."""

from gloaming.engine import limits, rolls
from gloaming.engine.common_actions import build_step
from gloaming.engine.conditions import (
    apply_condition,
    clear_condition,
    get_condition,
    get_visible_conditions,
    normalize_condition_name,
    set_stacks,
)
from gloaming.engine.controls import form_field
from gloaming.engine.definitions import Condition, MeterWords, Timer
from gloaming.engine.dice import Die, convert_probability, drop_die, list_faces, sum_dice
from gloaming.engine.dice_expression import DiceExpression, DiceTerm, is_dice_notation, parse_dice_expression, roll_dice
from gloaming.engine.events import ChangeEvent, Event, MessageEvent, RollEvent
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.execution.settings_update import InvalidSettingError
from gloaming.engine.foundry_profile import FieldSource, FoundryProfile
from gloaming.engine.game import Game
from gloaming.engine.guards import Violation, enforce_rules, get_disabled_reason, validate_odds_access
from gloaming.engine.import_profile import ImportProfile
from gloaming.engine.meters import add_points, find_meter, list_track_names, pay, refill, set_meter
from gloaming.engine.offers import Offer, make_offer
from gloaming.engine.play import Play
from gloaming.engine.rolls import Roll, find_roll, get_roll_id, record_roll
from gloaming.engine.rows import Actor, Entity, GameObject, Meter, SunEvent, TableState
from gloaming.engine.rulebook import ADDITIONS, CAST, HOUSE, OVERRIDE, Rule, Rulebook
from gloaming.engine.selectors import (
    RESERVED_WORDS,
    Selection,
    format_id_selector,
    reveal_actor,
    select,
    select_one_actor,
)
from gloaming.engine.settings import Duration, House, Key, Section, Settings
from gloaming.engine.text.name_matching import (
    build_ambiguous_error,
    build_unknown_error,
    find_matches,
    match_name,
    normalize_name,
    sanitize_name,
)
from gloaming.engine.text.sheet_lookup import find_on_sheet
from gloaming.engine.time.clock import advance_clock_for_rest, does_rest_move_clock
from gloaming.engine.time.durations import DAY, HOUR, MINUTE, format_duration, parse_duration
from gloaming.engine.time.game_events import fire_game_event
from gloaming.engine.time.meter_refresh import REFRESH_KEYWORDS
from gloaming.engine.time.timers import start_timer, stop_timers
from gloaming.engine.values import (
    MAX_LIST_LENGTH,
    Amount,
    BoundedText,
    Count,
    Name,
    Positive,
    Selector,
    Signed,
    Value,
    Who,
    about,
    format_count,
    format_list,
    format_value,
    read_choice,
    read_flag,
    read_number,
)
from gloaming.engine.verb import Query, Usage, Verb
from gloaming.engine.verbs import answer, cast, override
from gloaming.engine.verbs.override import set_field
from gloaming.engine.verbs.pool import BaseSpend
from gloaming.engine.views import button
from gloaming.engine.widgets import (
    Action,
    Badge,
    Boxes,
    Card,
    Cell,
    Chances,
    Chart,
    Choices,
    Countdown,
    Gauge,
    Grid,
    Group,
    Modifier,
    RollResult,
    Stepper,
    Text,
    Widget,
)
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError

__all__ = [
    "ADDITIONS",
    "CAST",
    "DAY",
    "HOUR",
    "HOUSE",
    "MAX_LIST_LENGTH",
    "MINUTE",
    "OVERRIDE",
    "REFRESH_KEYWORDS",
    "RESERVED_WORDS",
    "Action",
    "Actor",
    "Amount",
    "Badge",
    "BaseSpend",
    "BoundedText",
    "Boxes",
    "Card",
    "Cell",
    "Chances",
    "ChangeEvent",
    "Chart",
    "Choices",
    "CommandRefusedError",
    "Condition",
    "Count",
    "Countdown",
    "DiceExpression",
    "DiceTerm",
    "Die",
    "Duration",
    "Entity",
    "ErrorCode",
    "Event",
    "FieldSource",
    "FoundryProfile",
    "Game",
    "GameObject",
    "Gauge",
    "GloamingError",
    "Grid",
    "Group",
    "House",
    "ImportProfile",
    "InvalidSettingError",
    "Key",
    "MessageEvent",
    "Meter",
    "MeterWords",
    "Modifier",
    "Name",
    "Offer",
    "Play",
    "Positive",
    "Principal",
    "Query",
    "Roll",
    "RollEvent",
    "RollResult",
    "Rule",
    "Rulebook",
    "Section",
    "Selection",
    "Selector",
    "Settings",
    "Signed",
    "Stepper",
    "SunEvent",
    "TableState",
    "Text",
    "Timer",
    "Usage",
    "Value",
    "Verb",
    "Violation",
    "Who",
    "Widget",
    "about",
    "add_points",
    "advance_clock_for_rest",
    "answer",
    "apply_condition",
    "build_ambiguous_error",
    "build_step",
    "build_unknown_error",
    "button",
    "cast",
    "clear_condition",
    "convert_probability",
    "does_rest_move_clock",
    "drop_die",
    "enforce_rules",
    "find_matches",
    "find_meter",
    "find_on_sheet",
    "find_roll",
    "fire_game_event",
    "form_field",
    "format_count",
    "format_duration",
    "format_id_selector",
    "format_list",
    "format_value",
    "get_condition",
    "get_disabled_reason",
    "get_roll_id",
    "get_visible_conditions",
    "is_dice_notation",
    "limits",
    "list_faces",
    "list_track_names",
    "make_offer",
    "match_name",
    "normalize_condition_name",
    "normalize_name",
    "override",
    "parse_dice_expression",
    "parse_duration",
    "pay",
    "read_choice",
    "read_flag",
    "read_number",
    "record_roll",
    "refill",
    "reveal_actor",
    "roll_dice",
    "rolls",
    "sanitize_name",
    "select",
    "select_one_actor",
    "set_field",
    "set_meter",
    "set_stacks",
    "start_timer",
    "stop_timers",
    "sum_dice",
    "validate_odds_access",
]
