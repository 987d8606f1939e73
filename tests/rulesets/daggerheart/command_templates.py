"""Command templates and invariants for random command sequences in Daggerheart."""

from gloaming.rulesets.daggerheart.cards import AspectCard
from gloaming.rulesets.daggerheart.hold import Held

SETUP_SCRIPT = """
new Ana --class Ranger --community Seaborne --experience "Ferry Pilot:3" --background "Left home in a storm"
new Bo --ancestry Faun --experience Juggler
new Wolf --npc --difficulty 12 --motives "Circle the weak, howl" --experience "Keen Nose:3"
aspect add "Thick Fog"
aspect add "Limping" --on wolf --hidden --free 1
set table fear 5
"""
WHO = "{ana|ana|ana|bo|bo|wolf|party}"
ASPECT = "{fog|fog|limping|net|fever|ferry|juggler|seaborne|howl|nose|vulnerable|free:net}"
COMMAND_TEMPLATES = """
roll WHO {|--vs 12|--against wolf} {|--mod 2} {||--advantage|--disadvantage} {|||--reaction}
roll WHO {--vs 12|--against wolf} {--invoke|--invoke|--gm-invoke} ASPECT {|--reason because} {|||--force}
roll WHO --vs 8 --create {Net|"Thick Fog"|Fever} {|--on wolf|--on ana --kind item}
roll WHO --vs 8 --overturn ASPECT {|--into Reversed}
invoke WHO ASPECT {|--reason because}
hold WHO {--gm-invoke ASPECT|--overturn ASPECT --vs 9|--create Net --on wolf --against wolf}
release WHO
compel WHO ASPECT {|Trouble}
aspect add {Net|"Thick Fog"|Limping} {|--on wolf|--on ana --kind item} {|--free 2} {||--hidden} {||--pin}
aspect add Fever --on WHO --kind special {|--pin}
aspect clear ASPECT
aspect reveal ASPECT
aspect reword ASPECT {Net|"Thin Fog"}
enter {wolf|ana|all|fog|net}
experience WHO {Juggler|ferry} {0|2|4}
spend {WHO|table} {1|2} {hope|stress|fear}
gain {WHO|table} {1|9} {hope|fear}
set WHO {hope|stress|hope.max|stress.max|difficulty} {0|3|9}
set WHO {class|motives|background|experiences} {Bard|Scout:3}
set wolf seen no
set table fear {0|3|12}
apply WHO {vulnerable|hidden|restrained}
house {invoke_bonus|max_hope|max_fear|soft_cap|compel_hope|compel_fear_cost|advantage_invokes} {1|3|8}
""".replace("ASPECT", ASPECT)


def assert_invariants(play):
    """Assert that Fear in `play` is in range, cards are valid and unique, and no NPC holds an aim or a raise."""
    assert 0 <= play.table.fear <= play.house.max_fear
    owner_ids = {"", *(actor.id for actor in play.actors())}
    cards = play.list_objects(AspectCard)
    for card in cards:
        assert card.owner in owner_ids
        assert card.free == 0 if card.kind == "special" else card.free >= 0
        assert card.state == "live" or not card.improvised
    assert len({(card.owner, card.text, card.state == "hidden") for card in cards}) == len(cards)
    for held in play.list_objects(Held):
        assert not (play.get_actor(held.owner).npc and (held.raises or held.aim))
