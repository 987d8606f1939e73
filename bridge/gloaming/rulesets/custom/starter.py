"""The game and the scenarios that `gloam init custom` writes."""

SETTINGS = """\
title = "Saltmarsh"

# This is a small game to change into your own. A saved edit applies at once, and no character loses data by it.
# Names are in lower case, with hyphens between words. `gloam check` reports a mistake with its line.

# Every character has each meter. `hit` and `heal` use the first unless you name another.
# `refresh` says what each moment does to it: "full", "empty", "half", a signed number, or dice.
# The moments are scene, session, chapter, sunrise, sunset, and NAME-rest for each rest below.
[meters.hp]
max = 10
refresh = { short-rest = "1d8", long-rest = "full" }

[meters.luck]
max = 3
refresh = { long-rest = "half", session = "full" }

# A meter that starts at 0 counts up, with `gain`.
[meters.strain]
max = 3
start = 0
refresh = { scene = "empty", sunrise = -1 }

# The numbers that rolls add, each with its first value. `new Ana --set might=2` gives a character its own.
[stats]
might = 0
wits = 0

# `rest party short` takes the first of these. One rest does not include another.
[rests.short]
lasts = "1h"

[rests.long]
lasts = "8h"

# Sums and differences of dice, stats and numbers. 4dF is four Fate dice, and 2d20kh1 keeps the highest of two.
[rolls]
attack = "1d20+might"
notice = "2d20kh1+wits"

# To let players take their own hits and healing, remove the # from the next two lines.
# [players]
# allow = ["hit", "heal", "gain"]
"""

SCENARIOS = """\
# `gloam check` plays each scenario in a fresh campaign in memory, under the game in gloam.toml.
# Lines are commands without the `gloam`. Those above the first scenario are set-up for each one.
# These test the game that `gloam init custom` wrote, so rewrite them as you change it.
new Ana --set might=2 --set hp=12

scenario A short rest heals a die, and a long rest heals all
hit ana 9 hp
rest ana short --dice 5
expect ana hp 8
rest ana long
expect ana hp 12

scenario An attack adds Might, and succeeds if it reaches the difficulty
roll ana attack --vs 12 --dice 10
expect roll total 12 success yes
"""
