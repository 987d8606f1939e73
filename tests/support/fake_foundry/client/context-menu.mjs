import { assertKnownKeys } from "./strict.mjs";
import { createElement } from "./utils.mjs";

/**
 * Show a menu of `entries` below `target`. Only v14's keys are accepted: `name`, `condition` and `callback` are
 * deprecated.
 */
export function showContextMenu(entries, target) {
  document.getElementById("context-menu")?.remove();
  const menu = createElement("menu", { id: "context-menu", onclick: () => menu.remove() });
  for (const entry of entries) {
    assertKnownKeys("a menu entry", entry, ["label", "icon", "classes", "group", "visible", "onClick"]);
    const { label, visible = true, onClick } = entry;
    if (!(typeof visible === "function" ? visible(target) : visible)) continue;
    const onclick = (event) => void onClick(event, target);
    menu.append(createElement("li", { className: "context-item", onclick }, game.i18n.localize(label)));
  }
  const { left, bottom } = target.getBoundingClientRect();
  Object.assign(menu.style, { left: `${left}px`, top: `${Math.min(bottom, innerHeight - 200)}px` });
  document.body.append(menu);
}
