"""Command templates and invariants for random play of Hexenstein."""

SETUP_SCRIPT = """
new Ana --aether 4 --pattern 3 --flux 2 --void 2 --vitality 4 --psyche 3 --armor 2
new Bo --aether 2 --pattern 1 --flux 1 --void 1 --vitality 2
new Wolf --npc --aether 2 --vitality 3
"""
WHO = "{ana|ana|bo|bo|wolf|party|all}"
COMMAND_TEMPLATES = """
spend WHO {1|2} {aether|pattern|flux|void}
hit WHO {1|2|9} {|psyche}
heal WHO {1|3} {|psyche|armor|void}
rest WHO {short|long|--start} {||--force}
interrupt WHO
combat WHO {on|off}
haven WHO {on|off}
aid WHO {on|off}
stabilize WHO
set WHO {vitality|psyche|void|vitality.max|armor.max|drain} {0|1|9} {||--force}
set WHO {gloom|resting|aid} {yes|no}
apply WHO {drain|unstable|stable|dead}
clear WHO {drain|unstable|stable|dead}
house {long_rest|death_count|psyche_recovery} {30s|7m}
"""


def assert_invariants(play):
    """Assert that each actor has at most one Vitality state, and that its timers match its state."""
    for actor in play.actors():
        states = actor.conditions.keys() & {"unstable", "stable", "dead"}
        assert len(states) <= 1
        assert states or actor.meters["vitality"].value
        assert ("unstable" in states) == ("death" in actor.timers or actor.aid_left is not None)
        assert ("stable" in states) == ("waking" in actor.timers)
        assert ("psyche" in actor.timers) == (not actor.meters["psyche"].value and "dead" not in states)
        assert ("long-rest" in actor.timers) == (actor.resting and (actor.haven or not actor.combat))
