"""Command templates and invariants for random play of The Lens."""

SETUP_SCRIPT = """
new Ana --body 14 --mind 12 --spirit 16 --luck 2
new Bo --body 2 --mind 20 --spirit 11 --luck 11
new Wolf --npc --body 6 --mind 2 --luck 1
ability all Tracking mind --training apprentice
set ana void 3
set party xp 3
"""
WHO = "{ana|ana|bo|bo|wolf|party|all}"
COMMAND_TEMPLATES = """
hit WHO {1|2|20} {body|mind|spirit|luck} {|||--luck 1|--void 1|--ask}
hit WHO 20 body
accept WHO {--luck 1|--void 1}
spend WHO {1|3} {body|luck|void} {||--luck 1|--void 1}
heal WHO {1|3} {body|mind|luck}
roll WHO {tracking|tracking|body} --vs {4|tricky} {||--boost 1|--boost 2 --luck 2|--boost 1 --void 1}
save WHO {body|spirit|luck} --vs {2|6} {|--boost 1|--boost 4}
tweak {ana|bo|wolf} {1|2|3} {--mod 2|--mod -1 --tool|--luck|--void}
ability WHO {Tracking|Lore} {mind|spirit} {--training novice|--training master|--talent d12|--remove}
faction WHO {Guild|Crown} {0|1|2d6}
karma WHO {1|2}
award WHO 2
improve WHO {1|2} {body|luck}
rest WHO {||--disturbed ana}
set WHO {body|body.max|luck|void|trauma|karma|body.persistence|haunted} {0|1|5}
set WHO {karma-used|veteran} {yes|no}
apply WHO {wounded|woe|severed|grievous-wound|calamity}
clear WHO {wounded|unconscious|grievous-wound|calamity}
house {campaign doomed|campaign mythic|brace_at_zero yes|wither current|wither maximum|trauma_per point|confused body}
"""
AFFLICTIONS = {"body": "grievous-wound", "mind": "amnesiac", "spirit": "haunted", "luck": "calamity"}


def assert_invariants(play):
    """Assert that timers and withered points match each actor's afflictions, and that no PC has a pool of size 0."""
    for actor in play.actors():
        for pool, affliction in AFFLICTIONS.items():
            assert actor.conditions.get(affliction, 0) == (f"wither-{pool}" in actor.timers)
            assert affliction in actor.conditions or pool not in actor.withered
            assert actor.npc or actor.meters[pool].max
