/** The system's entry point. It contains no rules: the module renders the sheets and writes the meters. */

import { CharacterData, NpcData } from "./actor-data.js";
import { notifyModuleProblem, registerFallbackSheet } from "./module-check.js";
import { registerTokenBars } from "./token-bars.js";

const DATA_MODELS = { character: CharacterData, npc: NpcData };

Hooks.once("init", () => {
  Object.assign(CONFIG.Actor.dataModels, DATA_MODELS);
  registerTokenBars(Object.keys(DATA_MODELS));
  registerFallbackSheet();
});

Hooks.once("ready", notifyModuleProblem);
