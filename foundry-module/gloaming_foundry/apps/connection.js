/** The connection window: pairing, the connection status, and the conflicts that the GM must resolve. */

/** @import { SyncController } from "../sync/controller.js" */
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { parsePairing } from "../sync/paired-connection.js";
import { createElement, createSection, createViewRoot } from "../views/dom.js";
import { renderButton, requestAndNotify } from "./controls.js";
import { renderSelfCheckButton } from "./self-check.js";

/** Render the connection status of `controller`, its sync problems and the pairing form. */
export function renderConnection(/** @type {SyncController} */ controller) {
  const { connection, syncStatus } = controller;

  async function handleSubmit(/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) {
    event.preventDefault();
    const form = event.currentTarget;
    const pairing = String(new FormData(form).get("pairing"));
    if (!parsePairing(pairing)) return showNotification(getModuleText("Connection.BadString"));
    form.reset();
    await controller.setPairing(pairing);
  }

  const statusText =
    connection?.status.text ?? getModuleText(controller.offlineReason ? "Connection.Unpaired" : "Connection.Relayed");
  // A password field, since a GM's screen is often shared.
  const inputAttributes = {
    id: "gloaming-pairing",
    name: "pairing",
    type: "password",
    required: true,
    autocomplete: "off",
  };
  return createViewRoot(
    "connection",
    createElement(controller.hasDirectConnection ? "p.online" : "p.offline", { role: "status" }, statusText),
    connection?.status.state === "lost" && createElement("p.hint", {}, getModuleText("Connection.Blocked")),
    syncStatus &&
      createElement(
        "p.hint",
        {},
        getModuleText(syncStatus.lease ? "Connection.Writing" : "Connection.Waiting", {
          game: connection?.welcome?.title ?? "",
          world: syncStatus.world,
          user: syncStatus.tabs[0],
        }),
      ),
    renderSyncProblems(controller),
    createElement(
      "form.stack",
      { "aria-label": getModuleText("Connection.Pair"), onsubmit: handleSubmit },
      createElement(
        "div.field",
        {},
        createElement("label", { for: inputAttributes.id }, getModuleText("Connection.String")),
        createElement("input", inputAttributes),
        createElement("small.hint", {}, getModuleText("Connection.Hint")),
      ),
      createElement(
        "div.buttons",
        {},
        createElement("button.button.primary", { type: "submit" }, getModuleText("Connection.Pair")),
        connection && renderButton(getModuleText("Connection.Unpair"), () => controller.setPairing("")),
        renderSelfCheckButton(controller),
      ),
    ),
  );
}

/** Render the conflict prompts of `controller`, and the list of what is out of sync. */
export function renderSyncProblems(/** @type {SyncController} */ controller) {
  const problems = controller.syncStatus?.problems ?? [];
  return [
    ...renderConflictPrompts(controller),
    problems.length > 0 && createSection(getModuleText("Connection.Problems"), renderList(problems)),
  ];
}

/** Render a prompt for each listed conflict of `controller`, and the buttons that resolve all of them. */
export function renderConflictPrompts(/** @type {SyncController} */ controller) {
  return [...renderListedPrompts(controller), renderBulkResolution(controller)];
}

/** Render buttons that resolve every conflict, including unlisted ones, if there is more than one. */
function renderBulkResolution(/** @type {SyncController} */ controller) {
  const conflictCount = controller.syncStatus?.conflict_count ?? 0;
  const buttons = ["gloaming", "foundry"].map((choice) =>
    renderButton(getModuleText(`Conflicts.${choice}`, { count: `${conflictCount}` }), () =>
      requestAndNotify(controller, { type: "choose", question: "mirror", choice }),
    ),
  );
  return conflictCount > 1 && createElement("div.buttons", { key: "all conflicts" }, buttons);
}

function renderListedPrompts(/** @type {SyncController} */ controller) {
  return (controller.syncStatus?.questions ?? []).map(({ id, text: promptText, details = [], choices }) => {
    const choiceButtons = Object.entries(choices).map(([choice, label]) =>
      renderButton(label, () => requestAndNotify(controller, { type: "choose", question: id, choice })),
    );
    return createElement(
      "div.question",
      { key: id, role: "group", "aria-label": promptText },
      createElement("p", {}, promptText),
      renderList(details),
      createElement("div.buttons", {}, choiceButtons),
    );
  });
}

function renderList(/** @type {string[]} */ lines) {
  return createElement("ul.list", {}, ...lines.map((line) => createElement("li", {}, line)));
}
