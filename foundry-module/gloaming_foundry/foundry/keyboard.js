/** Keyboard access to the views inside Foundry. */

/**
 * Let Tab, Space and Enter operate the buttons in `element`. Unless the focus is in a form, Foundry binds Tab to
 * cycling tokens and Space to pausing the game.
 * @param {HTMLElement} element
 */
export function enableKeyboardNavigation(element) {
  // A clicked button keeps the focus, and pressing Space to pause the game must not activate it again.
  let wasClicked = false;
  element.addEventListener("pointerdown", () => {
    wasClicked = true;
  });
  element.addEventListener("keydown", (event) => {
    wasClicked &&= event.key !== "Tab";
    if (!wasClicked && ["Tab", " ", "Enter"].includes(event.key)) event.stopPropagation();
  });
}
