/** The controls in Foundry's interface that open the module's windows. */

import { isGloamingSheet } from "./actor-sheet.js";
import { findActorByUuid, readActorFlag } from "./actors.js";
import { translateKey } from "./i18n.js";
import { onHook } from "./lifecycle.js";

/**
 * @typedef {object} WindowOpener
 * @property {() => unknown} openPanel
 * @property {() => unknown} openTracker
 * @property {(uuid: string) => unknown} openSheetByUuid
 * @property {(uuids: string[]) => unknown} openLinkActors
 */

const ICON = "fa-solid fa-cloud-moon";
const SHEET_LABEL = "GLOAMING.Open.Sheet";

/** Add controls that open `windows` to sheet headers, the token HUD, the actor directory and the scene controls. */
export function addEntryPoints(/** @type {WindowOpener} */ windows) {
  const canOpenSheet = (/** @type {Actor | undefined} */ actor) =>
    Boolean(actor && !actor.pack && (game.user.isGM || readActorFlag(actor)));

  onHook("getHeaderControlsActorSheetV2", (sheet, controls) => {
    if (isGloamingSheet(sheet)) return;
    const actor = sheet.document;
    const handleClick = () => windows.openSheetByUuid(actor.uuid);
    controls.push({
      icon: ICON,
      label: SHEET_LABEL,
      action: "gloaming",
      visible: () => canOpenSheet(actor),
      onClick: handleClick,
    });
  });
  onHook("getActorSheetHeaderButtons", ({ actor }, buttons) => {
    const handleClick = () => windows.openSheetByUuid(actor.uuid);
    if (canOpenSheet(actor)) {
      buttons.unshift({ icon: ICON, label: SHEET_LABEL, class: "gloaming-sheet", onclick: handleClick });
    }
  });
  onHook("renderTokenHUD", ({ document: { actor } }, html) => {
    const openSheet = () => windows.openSheetByUuid(actor.uuid);
    if (canOpenSheet(actor)) {
      html.querySelector(".col.left")?.append(createIconButton(SHEET_LABEL, openSheet, "control-icon"));
    }
  });

  onHook("getActorContextOptions", (_directory, entries) => {
    const getRowUuid = (/** @type {HTMLElement} */ row) => `Actor.${row.dataset.entryId}`;
    entries.push(
      createMenuEntry(
        SHEET_LABEL,
        (row) => canOpenSheet(findActorByUuid(getRowUuid(row))),
        (row) => windows.openSheetByUuid(getRowUuid(row)),
      ),
    );
  });
  onHook("getFolderContextOptions", (_directory, entries) => {
    const isVisible = (/** @type {HTMLElement} */ header) => game.user.isGM && listFolderActorUuids(header).length > 0;
    entries.push(
      createMenuEntry("GLOAMING.Open.EnrolFolder", isVisible, (header) =>
        windows.openLinkActors(listFolderActorUuids(header)),
      ),
    );
  });

  // Scene controls do not work in a world with no scene, so the directory has a button too.
  onHook("renderActorDirectory", (_directory, html) => {
    html.querySelector(".gloaming-open")?.remove();
    const panelButton = createIconButton("GLOAMING.Open.Panel", () => windows.openPanel(), "gloaming-open");
    panelButton.append(translateKey("GLOAMING.Open.Panel"));
    html.querySelector(".directory-footer")?.append(panelButton);
  });
  onHook("getSceneControlButtons", ({ tokens }) => {
    const tools = [
      { name: "gloamingPanel", title: "GLOAMING.Open.Panel", icon: ICON, onChange: () => windows.openPanel() },
      {
        name: "gloamingTracker",
        title: "GLOAMING.Open.Tracker",
        icon: "fa-solid fa-note-sticky",
        onChange: () => windows.openTracker(),
      },
    ];
    for (const tool of tools) {
      tokens.tools[tool.name] = { ...tool, button: true, order: Object.keys(tokens.tools).length };
    }
  });
}

/**
 * Return a context menu entry that calls `onSelect` with the element for which the menu was opened.
 * @param {string} label
 * @param {(target: HTMLElement) => boolean} isVisible
 * @param {(target: HTMLElement) => unknown} onSelect
 */
function createMenuEntry(label, isVisible, onSelect) {
  const handleClick = (/** @type {Event} */ _event, /** @type {HTMLElement} */ target) => onSelect(target);
  return { label, icon: `<i class="${ICON}"></i>`, visible: isVisible, onClick: handleClick };
}

/** Return the UUIDs of the actors in the Foundry folder of `header` and in its subfolders. */
function listFolderActorUuids(/** @type {HTMLElement} */ header) {
  const folder = game.folders.get(header.closest("[data-folder-id]")?.getAttribute("data-folder-id") ?? "");
  const folders = folder?.type === "Actor" ? [folder, ...folder.getSubfolders(true)] : [];
  return folders.flatMap((descendant) => /** @type {Actor[]} */ (descendant.contents)).map((actor) => actor.uuid);
}

/**
 * Create a button with the module's icon, and the localization key `label` as its tooltip.
 * @param {string} label
 * @param {() => unknown} handleClick
 * @param {string} className
 */
function createIconButton(label, handleClick, className) {
  const localizedLabel = translateKey(label);
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className,
    onclick: handleClick,
    ariaLabel: localizedLabel,
  });
  button.dataset.tooltip = label;
  button.append(Object.assign(document.createElement("i"), { className: ICON, inert: true }));
  return button;
}
