"""Command templates and invariants for random command sequences in the starter game of `custom`."""

SETUP_SCRIPT = """
new Ana --set might=2 --set hp=14
new Bo --set wits=-1 --set strain=5
new Wolf --npc --set might=3 --set hp=6
"""
WHO = "{ana|ana|bo|bo|wolf|party|all}"
COMMAND_TEMPLATES = """
roll WHO {attack|notice|4dF+wits|4d6kh3-1d4|2d20kl1-might+1} {|--vs 0|--vs 12} {||--mod -2}
roll WHO {d%<=hp|2d6<=luck+might|attack} {|--under 9|--under wits} {|--mod 2}
spend WHO {1|2} {luck|hp|strain}
hit WHO {1|4|20} {|hp|luck}
heal WHO {1|3} {|hp|luck}
gain WHO {1|2} strain
rest WHO {short|long}
set WHO {might|wits|hp|hp.max|strain.max} {-1|0|3|30}
new Copy {|--set might=1|--set luck.max=0}
house
"""


def assert_invariants(play):
    """Assert that each actor in `play` has every declared meter and stat."""
    for actor in play.actors():
        assert actor.meters.keys() >= play.settings.meters.keys()
        assert actor.stats.keys() >= play.settings.stats.keys()
