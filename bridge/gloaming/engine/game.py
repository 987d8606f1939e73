"""The base class of every rule set, with an index of its attributes and hooks."""

from typing import Any, ClassVar

from gloaming.engine.base_game import BaseGame
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, TableState
from gloaming.engine.settings import House
from gloaming.engine.verb import Verb
from gloaming.engine.verbs import COMMON_VERBS


class Game[A: Actor = Any, H: House = Any, T: TableState = Any](BaseGame[A, H, T, Play[A, H, T]]):
    """A rule set, generic in its actor, house rules and table state. Subclass it, and override what the game needs.

    `BaseGame`, in base_game.py, documents each member and implements its default.

    Required attributes:
        `name`, `title`, `credit`, `rulebook`

    Optional attributes:
        State: `actor_type`, `house_type`, `table_type`, `piece_types`
        Mechanics: `own_verbs`, `own_conditions`, `own_timers`, `meters`, `track_meters`, `boundaries`, `rests`,
            `subjects`
        Display: `boxed_meters`, `phrases`, `bookkeeping`, `meter_words`
        New campaigns: `starter_settings`, `starter_scenarios`
        Foundry and imports: `token_bars`, `fatal_conditions`, `rated_arguments`, `foundry_profile`

    Hooks, all optional:
        Setup: `first_rows`, `label`
        Settings: `get_title`, `list_rest_events`, `list_stat_names`, `get_stat`, `list_argument_values`,
            `get_examples`, `validate_settings`, `settings_changed`
        Reading fields: `fields`, `open_field`, `table_fields`, `subject_fields`
        Writing fields: `set_field`, `set_table_field`
        Actors: `as_new`, `reset_actor`, `meters_of`, `refreshes`, `problems`
        Notifications: `overridden`, `meter_changed`, `command_resolved`, `created`, `removing`, `house_changed`,
            `sun_moved`, `ended`
        Views: `sheet`, `gauge`, `is_meter_change`, `stepper`, `glance`, `marks`, `tracker`, `panel`, `choices`

    Provided by the engine:
        `verbs`, `conditions`, `timers`, `rules`, `settings_type`, `common_verbs`
    """

    common_verbs: ClassVar[tuple[type[Verb], ...]] = COMMON_VERBS
