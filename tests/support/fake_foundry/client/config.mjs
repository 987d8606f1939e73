import { ActiveEffect, Actor, Folder, Item } from "./actors.mjs";
import { ApplicationV2, instances } from "./application.mjs";
import { ChatMessage } from "./chat.mjs";
import { fields, TypeDataModel } from "./data-model.mjs";
import { DialogV2 } from "./dialog.mjs";
import { Roll } from "./dice.mjs";
import { fromUuidSync, LEVELS } from "./document.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { Hooks } from "./hooks.mjs";
import { ui } from "./interface.mjs";
import { Macro } from "./macros.mjs";
import { Combat, canvas, Scene } from "./scenes.mjs";
import { Setting } from "./settings.mjs";
import { ActorSheetV2, DocumentSheetConfig } from "./sheets.mjs";
import { createStrictProxy, throwUnmodelled } from "./strict.mjs";
import { TokenDocument } from "./tokens.mjs";
import { ROLES, User } from "./users.mjs";
import * as utils from "./utils.mjs";

const documents = {
  Actor,
  ActiveEffect,
  ChatMessage,
  Combat,
  Folder,
  Item,
  Macro,
  Scene,
  Setting,
  TokenDocument,
  User,
};
const fromUuid = async (uuid) => fromUuidSync(uuid);
const { ForcedDeletion, ForcedReplacement } = utils;
const INTERNAL_UTILS = ["applyChanges", "createElement", "isPlainObject", "mergeChanges", "reviveOperators"];
const publicUtils = Object.fromEntries(Object.entries(utils).filter(([name]) => !INTERNAL_UTILS.includes(name)));

const CORE_STATUSES = ["dead", "unconscious", "sleep", "stun", "prone", "blind", "fear", "poison", "invisible"];
const statuses = Object.fromEntries(CORE_STATUSES.map((id) => [id, { id, name: id, img: `icons/svg/${id}.svg` }]));

/** The status effects by id, with the read-only methods of an array. */
const statusEffects = new Proxy(statuses, {
  get(target, key) {
    if (Object.hasOwn(target, key)) return target[key];
    if (["push", "unshift", "splice", "sort"].includes(key))
      throwUnmodelled(`CONFIG.statusEffects.${key}; assign by id`);
    const list = Object.values(target);
    return typeof list[key] === "function" ? list[key].bind(list) : list[key];
  },
});

const classes = Object.values(documents).map((documentClass) => [
  documentClass.documentName,
  createStrictProxy(`CONFIG.${documentClass.documentName}`, {
    documentClass,
    ...(documentClass === Actor && { dataModels: {}, trackableAttributes: {} }),
  }),
]);

/** The global variables that Foundry defines. */
export const globals = {
  ...documents,
  Hooks,
  Roll,
  canvas,
  ui,
  fromUuid,
  fromUuidSync,
  _del: new ForcedDeletion(),
  _replace: ForcedReplacement.create,
  CONFIG: createStrictProxy("CONFIG", Object.freeze({ ...Object.fromEntries(classes), statusEffects })),
  CONST: createStrictProxy("CONST", {
    ACTIVE_EFFECT_SHOW_ICON: { NEVER: 0, CONDITIONAL: 1, ALWAYS: 2 },
    DOCUMENT_OWNERSHIP_LEVELS: LEVELS,
    TOKEN_DISPLAY_MODES: { NONE: 0, CONTROL: 10, OWNER_HOVER: 20, HOVER: 30, OWNER: 40, ALWAYS: 50 },
    USER_ROLES: ROLES,
  }),
  foundry: createStrictProxy("foundry", {
    abstract: createStrictProxy("foundry.abstract", { TypeDataModel }),
    applications: createStrictProxy("foundry.applications", {
      instances,
      api: createStrictProxy("foundry.applications.api", { ApplicationV2, DialogV2 }),
      apps: createStrictProxy("foundry.applications.apps", { DocumentSheetConfig }),
      sheets: createStrictProxy("foundry.applications.sheets", { ActorSheetV2 }),
      ux: createStrictProxy("foundry.applications.ux", { FormDataExtended }),
    }),
    data: createStrictProxy("foundry.data", {
      fields: createStrictProxy("foundry.data.fields", fields),
      operators: createStrictProxy("foundry.data.operators", { ForcedDeletion, ForcedReplacement }),
    }),
    dice: createStrictProxy("foundry.dice", { Roll }),
    documents: createStrictProxy("foundry.documents", documents),
    utils: createStrictProxy("foundry.utils", { ...publicUtils, fromUuid, fromUuidSync }),
  }),
};
