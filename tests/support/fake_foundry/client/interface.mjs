import { ApplicationV2 } from "./application.mjs";
import { chatLog, showMessage } from "./chat.mjs";
import { showContextMenu } from "./context-menu.mjs";
import { fromUuidSync } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { assertKnownKeys, createStrictProxy } from "./strict.mjs";
import { cleanHTML, createElement } from "./utils.mjs";

export const notificationLog = [];

/** Show `message` at `level`. It is parsed as HTML, so a module must escape untrusted text. */
function showNotification(message, level, options = {}) {
  assertKnownKeys("a notification", options, ["localize", "format", "permanent", "console"]);
  const text = options.localize || options.format ? game.i18n.localize(message, options.format) : String(message);
  const item = createElement("li", { className: `notification ${level}`, innerHTML: cleanHTML(text) });
  notificationLog.push([level, item.textContent]);
  document.getElementById("notifications").append(item);
  if (!options.permanent) setTimeout(() => item.remove(), 5000);
  return createStrictProxy("a notification", { remove: () => item.remove() });
}

const levels = { info: "info", success: "success", warn: "warning", error: "error" };
const notifiers = Object.entries(levels).map(([name, level]) => [
  name,
  (text, rest) => showNotification(text, level, rest),
]);

class ActorDirectory extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "actors", tag: "section", window: { frame: false, positioned: false } };
  #menus = { Actor: [], Folder: [] };
  #list = createElement("ol", { className: "directory-list" });
  #rows = new Map();

  /** Menu entries are collected once, before `ready`. */
  async _onFirstRender() {
    for (const [kind, entries] of Object.entries(this.#menus)) Hooks.callAll(`get${kind}ContextOptions`, this, entries);
  }

  /** Only the rows of `options.uuids` are replaced, so the cost does not depend on the number of actors. */
  _renderHTML(_context, { uuids = [...game.folders, ...game.actors].map(({ uuid }) => uuid) }) {
    for (const uuid of uuids) {
      const [previous, row] = [this.#rows.get(uuid), this.#createRow(fromUuidSync(uuid))];
      if (!row) previous?.remove();
      else if (previous) previous.replaceWith(row);
      else this.#list.append(row);
      this.#rows.set(uuid, row);
    }
    return ["header", "footer"].map((tag) => createElement(tag, { className: `directory-${tag} action-buttons` }));
  }

  #createRow(entry) {
    if (!entry) return null;
    const { id, uuid, name } = entry;
    if (entry.documentName === "Folder") {
      const header = this.#attachContextMenu("Folder", createElement("header", { className: "folder-header" }, name));
      return createElement("li", { className: "directory-item folder", dataset: { folderId: id, uuid } }, header);
    }
    if (!entry.visible) return null;
    const properties = { className: "directory-item entry actor", dataset: { entryId: id, uuid } };
    return this.#attachContextMenu(
      "Actor",
      createElement("li", properties, createElement("a", { className: "entry-name" }, name)),
    );
  }

  #attachContextMenu(kind, target) {
    target.addEventListener("contextmenu", () => showContextMenu(this.#menus[kind], target));
    return target;
  }

  _replaceHTML([header, footer], content) {
    if (!this.#list.parentNode) return content.append(header, this.#list, footer);
    content.firstChild.replaceWith(header);
    content.lastChild.replaceWith(footer);
  }
}

/** Render the tools. They are collected once, before `ready`, and work only while a scene is drawn. */
function showSceneControls() {
  const controls = { tokens: { name: "tokens", title: "Token Controls", tools: {} } };
  Hooks.callAll("getSceneControlButtons", createStrictProxy("scene controls", controls));
  assertKnownKeys("scene controls", controls, ["tokens"]);
  for (const tool of Object.values(controls.tokens.tools)) {
    assertKnownKeys("a scene tool", tool, ["name", "title", "icon", "order", "button", "visible", "onChange"]);
    if (tool.visible === false) continue;
    const onclick = (event) => canvas.ready && tool.onChange(event, true);
    const properties = { type: "button", className: "control tool", dataset: { tool: tool.name }, onclick };
    document
      .getElementById("scene-controls")
      .append(createElement("button", properties, game.i18n.localize(tool.title)));
  }
}

/** Tab cycles tokens and Space pauses the game, unless the focus is in a field or on a form's button. */
function handleKeydown(event) {
  const isFormFocused = document.activeElement.matches("input, select, textarea, form button");
  if (!isFormFocused && ["Tab", " "].includes(event.key)) event.preventDefault();
}

export const ui = createStrictProxy("ui", { notifications: undefined, chat: undefined, actors: undefined });

/** Render the actor directory, the scene controls and the chat log. */
export async function showInterface() {
  ui.notifications = createStrictProxy("ui.notifications", Object.fromEntries(notifiers));
  ui.chat = createStrictProxy("ui.chat", chatLog);
  ui.actors = new ActorDirectory();
  await ui.actors.render({ force: true });
  showSceneControls();
  addEventListener("keydown", handleKeydown);
  for (const message of game.messages) showMessage(message);
}

/** Redraw the directory after a write that changes what it lists. */
export function refreshDirectory({ action, kind, parent, data }) {
  if (parent || !["Actor", "Folder"].includes(kind)) return;
  const changed = data.filter((changes) => action !== "update" || "name" in changes || "ownership" in changes);
  if (changed.length) ui.actors.render({ uuids: changed.map(({ _id }) => `${kind}.${_id}`) });
}
