/** Detects `gloaming-system`, in which the Gloaming sheet is the default and actors hold `system.meters`. */

const SYSTEM_ID = "gloaming-system";

/** Return true if the world's game system is `gloaming-system`. */
export function isGloamingSystem() {
  return game.system.id === SYSTEM_ID;
}
