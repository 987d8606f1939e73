/** Opens every form that the visible pane offers, and reports what is wrong with each. It runs in the board page. */
async function auditForms(minTargetHeight) {
  const COMMAND_LINE_TEXT = /--[a-z]|`|\bgloam\b|\b(group|has|not|id|free):[\w ]|\b[A-Z]+:[A-Z]+|^(Vs|Mod)$/m;
  const TIMEOUT_MS = 15_000;
  const problems = [];
  const verbs = new Set();
  const seenKeys = new Set();
  const waitForFrame = () => new Promise(requestAnimationFrame);

  async function waitUntil(predicate, description) {
    const deadline = performance.now() + TIMEOUT_MS;
    while (!predicate()) {
      if (performance.now() > deadline) throw new Error(`Timed out waiting for ${description}.`);
      await waitForFrame();
    }
  }

  function checkUncovered(element, description) {
    const { left, top, width, height } = element.getBoundingClientRect();
    const isOnTop = (y) => element.contains(document.elementFromPoint(left + width / 2, y));
    if (!isOnTop(top + 2) || !isOnTop(top + height - 2)) problems.push(`${description} is covered or off screen`);
  }

  function checkTargets(container, description) {
    for (const control of container.querySelectorAll("button, summary, input, textarea")) {
      const target = control.matches("[type=checkbox]") ? (control.labels[0] ?? control) : control;
      if (control.checkVisibility() && target.getBoundingClientRect().height < minTargetHeight - 0.1) {
        problems.push(`${description}: ${control.outerHTML.slice(0, 120)} is too small`);
      }
    }
  }

  function isUnseen(button) {
    const key = `${button.dataset.verb} ${button.ariaLabel ?? button.textContent}`.replace(/\d+/g, "");
    return !seenKeys.has(key) && seenKeys.add(key);
  }

  async function auditForm(button) {
    verbs.add(button.dataset.verb);
    button.click();
    const dialog = document.querySelector("dialog[open]");
    if (!dialog) return problems.push(`${button.textContent} opens no dialog`);
    const title = dialog.ariaLabel;
    await waitUntil(() => !dialog.querySelector("[aria-busy=true]"), `the outlook of ${title}`);
    const firstField = dialog.querySelector(".gl-body > .gl-fields :is(input, textarea)");
    if (firstField) checkUncovered(firstField, `${title}: the first field`);
    checkUncovered(dialog.querySelector("[type=submit]"), `${title}: the submit button`);
    dialog.querySelector("summary")?.click();
    checkTargets(dialog, title);
    // The result of a query is the daemon's data, such as a rule's text, and not the form's own wording.
    const leaves = dialog.querySelectorAll(":not(:has(*), [data-purpose=answer] *)");
    const text = [...leaves].map((leaf) => leaf.textContent).join("\n");
    const labels = [...dialog.querySelectorAll("legend, label[for]")].map((label) => label.textContent);
    if (labels.some((label) => label === "On" || label.includes("_"))) problems.push(`${title} has labels ${labels}`);
    const match = COMMAND_LINE_TEXT.exec(text);
    if (match) problems.push(`${title} says: ${text.slice(Math.max(0, match.index - 40), match.index + 40)}`);
    dialog.close();
    await waitUntil(() => !dialog.isConnected, `${title} to close`);
  }

  async function auditMenu(openMenu) {
    const listItems = () => [...document.querySelectorAll(".gl-menu:popover-open button")];
    openMenu();
    checkTargets(document.querySelector(".gl-menu:popover-open"), "A menu");
    const itemCount = listItems().length;
    for (let index = 0; index < itemCount; index++) {
      if (!listItems().length) openMenu();
      const item = listItems()[index];
      if (item.ariaHasPopup === "dialog" && !item.ariaDisabled && isUnseen(item)) await auditForm(item);
      if (item.ariaHasPopup !== "menu") continue;
      await auditMenu(() => {
        if (!listItems().length) openMenu();
        listItems()[index].click();
      });
    }
    document.querySelector(".gl-menu:popover-open")?.hidePopover();
    await waitForFrame();
  }

  const pane = document.querySelector(".gl-pane:not([hidden])");
  checkTargets(document.body, "The page");
  if (document.documentElement.scrollWidth > innerWidth) problems.push("The page is wider than the screen");
  for (const button of pane.querySelectorAll("[aria-haspopup]:not([aria-disabled])")) {
    if (button.ariaHasPopup === "menu") await auditMenu(() => button.click());
    else if (isUnseen(button)) await auditForm(button);
  }
  return { problems, verbs: [...verbs] };
}

globalThis.auditForms = auditForms;
