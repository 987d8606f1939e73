"""A traversal of the actions in widgets."""

from gloaming.engine.widgets import Action, Card, Grid, Group, Text


def iterate_actions(widgets):
    """Yield every Action in `widgets`, including those in groups and on cards, rows and texts."""
    for widget in widgets:
        match widget:
            case Action():
                yield widget
            case Group():
                yield from iterate_actions(widget.widgets)
            case Card() | Grid():
                yield from widget.actions
            case Text() if widget.action:
                yield widget.action
