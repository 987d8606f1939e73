"""Queries of the current state."""

from typing import Annotated

import msgspec

from gloaming.engine.fields import get_actor_fields, get_table_fields, read_field
from gloaming.engine.offers import Offer
from gloaming.engine.play import Play
from gloaming.engine.rulebook import SOURCES, Rule
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import build_unknown_error, normalize_name
from gloaming.engine.time.calendar import format_game_time
from gloaming.engine.time.durations import format_duration
from gloaming.engine.time.sun import get_next_sun_event, get_phase
from gloaming.engine.values import BoundedText, Name, Selector, Who, about, format_value
from gloaming.engine.verb import Query, Usage
from gloaming.engine.verbs.house import format_house_value
from gloaming.engine.views import build_actor_view, build_roster
from gloaming.engine.widgets import Card, Group, Text, Widget


class Status(Query, frozen=True, tag="status"):
    """See the clock, the cast and the open offers at a glance."""

    usage = Usage("who", "status", access="anyone", section="Look")

    who: Who = "all"

    def resolve(self, play: Play) -> None:
        """Put the clock, the selected actors and their open offers in `play.widgets` and `play.value`."""
        actors = sorted(select(play, self.who), key=lambda actor: actor.npc)
        table = play.table
        game_time = format_game_time(play, table.now).capitalize()
        time_text = f"{game_time} ({get_phase(play)}), session {table.session}, scene {table.scene}"
        if sun_event := get_next_sun_event(play, table.now):
            if sun_event[1] == table.last_sun:
                sun_event = get_next_sun_event(play, sun_event[0]) or sun_event
            time_text += f". {sun_event[1].capitalize()} in {format_duration(sun_event[0] - table.now)}"
        readable = {actor.id: actor for actor in actors if play.reads(actor)}
        offers = [offer for offer in play.list_objects(Offer) if offer.owner in readable]
        play.widgets.append(Text(f"{play.game.get_title(play.settings)}. {time_text}"))
        play.widgets.append(
            build_roster(play, actors) if actors else Text("Nobody here. Add someone with `gloam new NAME`.")
        )
        play.widgets += play.game.tracker(play)
        if offers:
            play.widgets.append(Group("Open offers", tuple(offer.card(readable[offer.owner]) for offer in offers)))
        play.value = {
            "table": get_table_fields(play),
            "next_sun": sun_event and {"event": sun_event[1], "time": format_game_time(play, sun_event[0])},
            "actors": [get_actor_fields(play, actor) for actor in actors],
            "offers": [{"id": offer.id, "who": readable[offer.owner].name, "text": offer.text} for offer in offers],
        }


class Show(Query, frozen=True, tag="show"):
    """See a character's whole sheet."""

    usage = Usage("who", "show ana", access="anyone", section="Look")

    who: Who

    def resolve(self, play: Play) -> None:
        """Put the sheet of each selected actor in `play.widgets`, and its fields in `play.value`."""
        actors = select(play, self.who)
        play.value = [get_actor_fields(play, actor) for actor in actors]
        for view in filter(None, (build_actor_view(play, actor) for actor in actors)):
            details = {"Groups": ", ".join(view.groups) if play.principal.secrets else "", "Now": ", ".join(view.marks)}
            details |= {
                countdown.label: f"in {format_duration(countdown.due - play.now)}" for countdown in view.countdowns
            }
            widgets: list[Widget] = [*view.meters, *view.conditions]
            widgets += [Text(text, label) for label, text in details.items() if text]
            play.widgets.append(
                Group(view.name + (" (NPC)" if view.npc else ""), (*widgets, *view.sheet, *view.offers))
            )


class Get(Query, frozen=True, tag="get"):
    """Print one field's bare value, a line for each character."""

    usage = Usage("who field", "get table time", access="anyone", section="Look")

    who: Annotated[Selector, about("Characters, `table`, or `roll` for the latest roll.")]
    field: Annotated[Name, about("A meter, its `.max`, a condition or a flag. `show WHO --json` lists them.")]

    def resolve(self, play: Play) -> None:
        """Put the field's value for each subject in `play.widgets` and `play.value`."""
        play.value = read_field(play, self.who, self.field)
        play.widgets += [Text(format_value(value)) for value in play.value.values()]


class ListWho(Query, frozen=True, tag="who"):
    """List the characters that a selector matches, in the order that a command takes them."""

    usage = Usage("selector", "who party,not:bo", access="anyone", section="Look")

    selector: Who

    def resolve(self, play: Play) -> None:
        """Put the names of the selected actors in `play.widgets` and `play.value`."""
        play.value = [actor.name for actor in select(play, self.selector)]
        play.widgets += [Text(name) for name in play.value]


class Rules(Query, frozen=True, tag="rules"):
    """Explain the rules: which are the book's, which are our rulings, and the house rules that change them."""

    usage = Usage("word", "rules clock", access="anyone", section="Look")

    word: Annotated[BoundedText, about("A rule's id, or a word in it.")] = ""

    def resolve(self, play: Play) -> None:
        """Put the rules that contain `word` in `play.widgets` and `play.value`, matches by id first."""
        word, rules = normalize_name(self.word), play.game.rules
        matches = [
            rule for rule in rules.values() if word in normalize_name(" ".join((rule.id, rule.text, *rule.house)))
        ]
        if not matches:
            raise build_unknown_error(self.word, "rule", list(rules))
        matches.sort(key=lambda rule: word not in rule.id)
        play.value = matches
        play.widgets += [_build_rule_card(play, rule) for rule in matches]
        if not word:
            play.widgets.append(Text(play.game.credit))


def _build_rule_card(play: Play, rule: Rule) -> Card:
    house = msgspec.to_builtins(play.house)
    house_tags = (f"house {key} = {format_house_value(house[key])}" for key in rule.house)
    return Card(rule.id, rule.text, (SOURCES[rule.source], *house_tags))
