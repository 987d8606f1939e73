/** Notifies users when the Gloaming module, which renders the sheets and syncs the actors, cannot do so. */

const MODULE_ID = "gloaming";

/** Return the localized problem with the module and its fix for the current user, or "" if there is none. */
function describeModuleProblem() {
  const module = game.modules.get(MODULE_ID);
  if (module?.active && module.version === game.system.version) return "";
  const problem = module ? (module.active ? "OtherVersion" : "Disabled") : "Missing";
  const versions = { module: module?.version ?? "", system: game.system.version };
  const fix = game.i18n.localize(`GLOAMING_SYSTEM.Fix.${game.user.isGM ? problem : "AskGm"}`);
  return `${game.i18n.format(`GLOAMING_SYSTEM.Problem.${problem}`, versions)} ${fix}`;
}

/** The sheet of every actor while the module is inactive. */
class ModuleRequiredSheet extends /** @type {any} */ (foundry.applications.sheets.ActorSheetV2) {
  static DEFAULT_OPTIONS = { position: { width: 480 } };

  /** Return an alert that describes the problem with the module. */
  async _renderHTML() {
    return Object.assign(document.createElement("p"), { role: "alert", textContent: describeModuleProblem() });
  }

  /** Make `message` the only child of `content`. */
  _replaceHTML(/** @type {HTMLElement} */ message, /** @type {HTMLElement} */ content) {
    content.replaceChildren(message);
  }
}

/** Register a default sheet that explains the problem, unless the module is active and so registers its own. */
export function registerFallbackSheet() {
  if (game.modules.get(MODULE_ID)?.active) return;
  const { DocumentSheetConfig } = foundry.applications.apps;
  const options = { label: "GLOAMING_SYSTEM.FallbackSheet", makeDefault: true };
  DocumentSheetConfig.registerSheet(Actor, game.system.id, /** @type {any} */ (ModuleRequiredSheet), options);
}

/** Show a permanent notification if the module is missing, disabled or of another version than the system. */
export function notifyModuleProblem() {
  const problem = describeModuleProblem();
  if (problem) ui.notifications.error(foundry.utils.escapeHTML(problem), { permanent: true });
}
