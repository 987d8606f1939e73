/** Starting a world's macro for a trigger. */

import { getModuleText } from "./i18n.js";

/**
 * Start the macro called `name`, and return "", or else why it must not run. It runs with this GM's rights, so it has
 * to be the only one with that name, and no player may have written it, last edited it or own it.
 * @param {string} name
 */
export function startMacro(name) {
  const [macro, otherMacro] = game.macros.filter((candidate) => candidate.name === name);
  if (!macro || otherMacro) return getModuleText(macro ? "Macro.Ambiguous" : "Macro.Missing", { name });
  const editorId = macro._stats.lastModifiedBy;
  // A user who has been deleted may have been a player.
  const isWrittenByGm = macro.author?.isGM && (!editorId || game.users.get(editorId)?.isGM);
  if (!isWrittenByGm || macro.hasPlayerOwner) return getModuleText("Macro.Untrusted", { name });
  // It is not awaited, because it may wait for a dialog. Its own errors must not stop the sync.
  Promise.try(() => macro.execute()).catch(console.error);
  return "";
}
