"""The values of `mirror.preset`: where third-party systems keep each field.

A preset matches fields by name, so it also covers a campaign's custom meters.
"""

SETTING_PREFIX = "setting:"

#: Each path applies in the campaigns that have its field.
PRESETS = {
    "worldbuilding": {
        "vitality": "system.health",
        "psyche": "system.power",
        "body": "system.health",
        "spirit": "system.power",
        "boxes": "system.power",
        "stress": "system.health",
        "hope": "system.power",
    },
    # Foundryborne derives its maximums, so only the values are written.
    "foundryborne": {
        "hope": "system.resources.hope.value",
        "stress": "system.resources.stress.value",
        "fear": f"{SETTING_PREFIX}daggerheart.ResourcesFear",
    },
}
