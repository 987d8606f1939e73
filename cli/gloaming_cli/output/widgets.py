"""Rendering widgets as lines of terminal text. Rich's Table is 40 times as slow for 1,000 rows, so it is not used."""

from itertools import chain, repeat

import typer

from gloaming.engine.dice import Die
from gloaming.engine.widgets import (
    Badge,
    Boxes,
    Card,
    Cell,
    Chances,
    Chart,
    Gauge,
    Grid,
    Group,
    RollResult,
    Text,
    Widget,
)
from gloaming_cli.output.terminal import escape_controls
from gloaming_cli.output.text_wrap import get_terminal_width, wrap_if_terminal, wrap_text

_LEVEL_GLYPHS = "▁▂▃▄▅▆▇█"
_PROBABILITY_BAR_WIDTH = 20


def measure_width(text: str) -> int:
    """Return the number of terminal cells that `text` occupies."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad_text(text: str, width: int) -> str:
    """Return `text` padded with spaces to `width` terminal cells."""
    return text + " " * (width - measure_width(text))


def render_widget(widget: Widget, indent: int = 0) -> list[str]:
    """Return the lines of `widget`, to be printed after `indent` columns. Buttons and countdowns have none."""
    width = get_terminal_width() - indent
    match widget:
        case Text(text, "") if "\n" in text:
            # A recap or a scenario, whose line breaks must be preserved.
            return [escape_controls(line) for line in text.split("\n")]
        case Text(text, ""):
            return wrap_if_terminal(escape_controls(text), "", 2, width=width)
        case Text(text, label):
            return _render_labelled_text(label, text, width)
        case Gauge() | Boxes():
            return _render_labelled_text(widget.label, _format_meter(widget, max_pips=12), width)
        case Badge(_, label, stacks, text):
            return _render_labelled_text(label + (f" ×{stacks}" if stacks > 1 else ""), text, width)
        case Card():
            return _render_card(widget, width)
        case Grid():
            return _render_grid(widget, width)
        case Chances():
            return _render_chances(widget)
        case Chart():
            return _render_chart(widget, width)
        case RollResult():
            return render_roll(widget)
        case Group(label, children):
            child_lines = [f"  {line}" for child in children for line in render_widget(child, indent + 2)]
            return [_format_heading(label), *child_lines] if child_lines else []
    return []


def render_roll(roll: RollResult) -> list[str]:
    """Return the lines of `roll`: its title and outcome, its dice and modifiers, and its notes."""
    terms = [_format_die(die, is_summed=roll.total is not None) for die in roll.dice]
    for modifier in roll.modifiers:
        terms.append(f"{'−' if modifier.amount < 0 else '+'} {abs(modifier.amount)} {modifier.source}")
    expression = " ".join(terms).removeprefix("+ ").rstrip() + ("" if roll.total is None else f" = {roll.total}")
    color = None if roll.success is None else "green" if roll.success else "red"
    heading = escape_controls(f"{roll.title} against {roll.against}" if roll.against else roll.title)
    outcome = f": {typer.style(escape_controls(roll.outcome), fg=color, bold=True)}" if roll.outcome else ""
    return [heading + outcome, *(escape_controls(text) for text in (expression, *roll.notes) if text)]


def _format_heading(text: str) -> str:
    """Return untrusted `text` escaped and in bold."""
    return typer.style(escape_controls(text), bold=True)


def _format_die(die: Die, *, is_summed: bool) -> str:
    """Return `die` with its face, and with its sign if the roll `is_summed`."""
    text = f"{die.label} d{die.sides}[{die.face}]".lstrip()
    if not die.sign:
        return f"({text} not counted)"
    return f"{'−' if die.sign < 0 else '+'} {text}" if is_summed else f"{text} "


def _format_meter(meter: Gauge | Boxes, max_pips: int) -> str:
    """Return `meter` as pips if `max_pips` suffice, or else as a bar of that width. With 0 it is one glyph."""
    if not meter.max:
        return "-"
    full_pip, empty_pip = "■□" if isinstance(meter, Boxes) else "●○"
    if meter.max <= max_pips:
        glyphs = full_pip * meter.value + empty_pip * (meter.max - meter.value)
    elif max_pips:
        filled_count = -(-meter.value * max_pips // meter.max)
        glyphs = "█" * filled_count + "░" * (max_pips - filled_count)
    else:
        glyphs = _get_level_glyph(meter.value, meter.max)
    return f"{glyphs} {meter.value}/{meter.max}"


def _render_labelled_text(label: str, text: str, width: int) -> list[str]:
    """Return `label` with `text` beside it, wrapped to `width`."""
    prefix = pad_text(escape_controls(label), 13) + " "
    return wrap_text(escape_controls(text), prefix, measure_width(prefix), width)


def _render_card(card: Card, width: int) -> list[str]:
    """Return the title, tokens, tags and text of `card`, wrapped to `width`."""
    tokens = f" {'◆' * min(card.tokens, 10)} {card.tokens}" if card.tokens else ""
    tags = f"  ({escape_controls('; '.join(card.tags))})" if card.tags else ""
    plain_title = escape_controls(card.title)
    title = typer.style(plain_title, bold=not card.dimmed, dim=card.dimmed) + tokens
    fits_one_line = measure_width(plain_title + tokens + tags) <= width
    heading = [title + tags] if fits_one_line or not tags else [title, *wrap_text(tags.strip(), "  ", 3, width)]
    return [*heading, *(wrap_text(escape_controls(card.text), "  ", 2, width) if card.text else ())]


def _render_grid(grid: Grid, width: int) -> list[str]:
    """Return the rows of `grid`. Meters shrink until the columns fit `width`.

    The last column wraps, and moves below its row if too few columns remain beside it.
    """
    header = list(map(escape_controls, grid.columns))
    for max_pips in (8, 5, 0):
        rows = [header, *([_format_cell(cell, max_pips) for cell in row] for row in grid.rows)]
        column_widths = [max(map(measure_width, column)) for column in zip(*rows, strict=True)]
        leading_width = sum(column_widths[:-1]) + 2 * len(column_widths[:-1])
        if leading_width + min(column_widths[-1], 12) <= width:
            break
    lines = []
    for *cells, last_cell in rows:
        prefix = "".join(pad_text(cell, size + 2) for cell, size in zip(cells, column_widths, strict=False))
        if leading_width + measure_width(last_cell) <= width or not last_cell:
            lines.append((prefix + last_cell).rstrip())
        elif width - leading_width >= 24:
            lines += wrap_text(last_cell, prefix, leading_width, width)
        else:
            # In the first column it would read as another name.
            margin = min(column_widths[0] + 2, width // 2)
            lines += [prefix.rstrip(), *wrap_text(last_cell, " " * margin, margin, width)]
    return [typer.style(lines[0], bold=True), *lines[1:]]


def _format_cell(cell: Cell, max_pips: int) -> str:
    """Return the text of `cell`. A meter has at most `max_pips` pips."""
    return escape_controls(cell) if isinstance(cell, str) else _format_meter(cell, max_pips)


def _render_chances(chances: Chances) -> list[str]:
    """Return a bar and a percentage for each row of `chances`."""
    labels = [escape_controls(label) for label, _ in chances.rows]
    label_width = max(map(measure_width, labels), default=0)
    lines = [_format_heading(chances.label)]
    for label, (_, probability) in zip(labels, chances.rows, strict=True):
        bar = ("█" * round(probability * _PROBABILITY_BAR_WIDTH)).ljust(_PROBABILITY_BAR_WIDTH, "░")
        lines.append(f"  {pad_text(label, label_width)}  {bar} {_format_percentage(probability):>6}")
    return lines


def _render_chart(chart: Chart, width: int) -> list[str]:
    """Return a sparkline for each series of `chart` on its own scale, with the latest points that fit `width`."""
    labels = [escape_controls(label) for label, _ in chart.series]
    label_width = max(map(measure_width, labels), default=0)
    lines = [_format_heading(chart.label)]
    maximums = chain(chart.maximums, repeat(chart.max))
    for label, (_, points), maximum in zip(labels, chart.series, maximums, strict=False):
        values = [value for _, value in points[-max(width - label_width - 12, 10) :]]
        sparkline = "".join(_get_level_glyph(value, maximum) for value in values)
        lines.append(f"  {pad_text(label, label_width)}  {sparkline} {values[-1] if values else ''}")
    return lines


def _get_level_glyph(value: int, maximum: int) -> str:
    """Return the block glyph whose height shows `value` as a fraction of `maximum`."""
    return _LEVEL_GLYPHS[min(value * 7 // max(maximum, 1), 7)] if value > 0 else "·"


def _format_percentage(probability: float) -> str:
    """Return `probability` as a percentage. Only exactly 0 and exactly 1 are shown as 0% and 100%."""
    return "<0.1%" if 0 < probability < 0.001 else ">99.9%" if 0.999 < probability < 1 else f"{probability:.1%}"
