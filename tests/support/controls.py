"""Locators and actions for the views' controls, which are the same in Foundry and on the board page."""

import json
import re

from playwright.sync_api import expect

_OPTION_NAMES = ("dice", "note", "force")
_FIND_CHIP_INDEX = """(inputs, text) => inputs.findIndex((input) =>
    [input.value, input.parentElement.textContent].some((name) => name.toLowerCase() === text.toLowerCase()))"""


def locate_button(container, name):
    """Return the locator of the buttons and menu items in `container` that are called exactly `name`.

    A tile or a card, whose accessible name is all of its text, is found by the label of its action.
    """
    button, item = (container.get_by_role(role, name=name, exact=True) for role in ("button", "menuitem"))
    return button.or_(item).or_(container.locator(f"button[data-label={json.dumps(name, ensure_ascii=False)}]:visible"))


def locate_step(container, field, direction):
    """Return the locator of the button of the meter `field` whose `direction` is "decrease" or "increase"."""
    return container.locator(f'[data-field="{field}"] [data-step={direction}]')


def open_menu(container):
    """Open the first menu in `container`, which on a sheet is the sheet's own, and return its locator."""
    container.get_by_role("button", name=re.compile("^More( for |$)")).first.click()
    return container.page.get_by_role("menu")


def open_form(container, name, /, **fields):
    """Click the button `name` in `container`, fill in `fields`, and return the locator of the form."""
    button = locate_button(container, name).first
    button.click()
    return fill_form(button.page.locator("dialog").get_by_role("form"), **fields)


def fill_form(form, /, **fields):
    """Set the controls of `form` to `fields`, and return `form`. A list is the labels of the chips to tick."""
    expect(form).to_be_visible()
    for name, value in fields.items():
        field = form.locator(f'[data-name="{f"option.{name}" if name in _OPTION_NAMES else name}"]')
        if not field.is_visible():
            form.locator("summary").click()
        if field.locator(".gl-chips").count():
            _pick_chips(field, value if isinstance(value, list) else [str(value)])
        elif isinstance(value, bool):
            field.locator("[name]").set_checked(value)
        else:
            field.locator("[name]").fill(str(value))
    return form


def _pick_chips(field, texts):
    """Tick only the chips of `field` whose value or label is among `texts`. Type a text that matches none."""
    ticked_boxes, chips = field.locator("[type=checkbox]:checked"), field.locator(".gl-chip input")
    while ticked_count := ticked_boxes.count():
        ticked_boxes.first.click()
        field.page.evaluate("new Promise(requestAnimationFrame)")
        assert ticked_boxes.count() < ticked_count
    for text in texts:
        if (index := chips.evaluate_all(_FIND_CHIP_INDEX, text)) < 0:
            field.locator(".gl-other").fill(text)
        else:
            chips.nth(index).check()
        field.page.evaluate("new Promise(requestAnimationFrame)")


def list_picked_labels(form, name):
    """Return the labels of the chips that are ticked in the field `name` of `form`, other than groups."""
    return form.locator(f'[data-name="{name}"] .gl-chip:not([data-group]):has(:checked)').all_inner_texts()


def submit_form(form):
    """Submit `form`, and wait until it closes."""
    form.locator("[type=submit]").click()
    expect(form).to_have_count(0)


def submit_action(container, name, /, **fields):
    """Click the button `name` in `container`, fill in `fields`, and submit the form."""
    submit_form(open_form(container, name, **fields))


def expect_meter_value(container, field, value):
    """Assert that the first meter `field` in `container` shows `value`, retrying until the timeout."""
    meter = container.locator(f'[data-field="{field}"] [role=meter]').first
    expect(meter).to_have_attribute("aria-valuenow", str(value))
