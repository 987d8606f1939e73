import { actorTemplates } from "./actor-templates.mjs";
import { Collection } from "./collection.mjs";
import { globals } from "./config.mjs";
import { collections, receiveWrite, storeDocument } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { i18n, loadLanguage } from "./i18n.mjs";
import { notificationLog, refreshDirectory, showInterface } from "./interface.mjs";
import { doubleClickToken, drawCanvas, Scenes, selectTokens } from "./scenes.mjs";
import { openSettingsMenu, settings } from "./settings.mjs";
import { chooseSheet, registerBuiltInSheet } from "./sheets.mjs";
import { connectToWorld, emitTransportEvent, sendRequest, socket } from "./socket.mjs";
import { createStrictProxy } from "./strict.mjs";
import { startTime, time } from "./time.mjs";
import { countTokenActors, listBarChoices } from "./tokens.mjs";
import { receivePresence, Users } from "./users.mjs";
import { createElement } from "./utils.mjs";

const COLLECTIONS = {
  users: "User",
  folders: "Folder",
  actors: "Actor",
  scenes: "Scene",
  messages: "ChatMessage",
  macros: "Macro",
  combats: "Combat",
};

function createGame({ userId, world, system, modules }) {
  const packages = modules.map((manifest) => [manifest.id, createStrictProxy(manifest.id, manifest, ["api"])]);
  const game = {
    ready: false,
    userId,
    user: null,
    version: "14.371",
    release: createStrictProxy("game.release", { generation: 14, build: 371, version: "14.371" }),
    world: createStrictProxy("game.world", { id: world, title: world }),
    system: createStrictProxy("game.system", {
      id: system.id,
      title: system.manifest?.title ?? system.id,
      version: system.version,
    }),
    documentTypes: createStrictProxy("game.documentTypes", { Actor: ["base", ...Object.keys(system.actor_types)] }),
    modules: new Collection(packages),
    i18n,
    settings,
    socket,
    time,
  };
  // During `init` there are no documents yet. The rest are what optional modules would add.
  return createStrictProxy("game", game, [...Object.keys(COLLECTIONS), "dice3d", "seasonsStars"]);
}

function loadCollection(kind, sources) {
  collections[kind] = new ({ User: Users, Scene: Scenes }[kind] ?? Collection)();
  for (const source of sources) storeDocument(collections[kind], kind, source);
  return collections[kind];
}

/** Return the manifests of the system and the enabled modules in load order, each with its `baseUrl`. */
function listPackages({ system, modules }) {
  const manifests = [system.manifest, ...modules.filter(({ active }) => active)].filter(Boolean);
  return manifests.map((manifest) => ({ ...manifest, baseUrl: `/${manifest.type}s/${manifest.id}` }));
}

async function loadPackage({ type, baseUrl, styles = [], esmodules = [] }) {
  const resolveUrl = (path) => `${baseUrl}/${path}`;
  const layer = type === "system" ? "system" : "modules";
  for (const style of styles) {
    const { promise, resolve } = Promise.withResolvers();
    const textContent = `@import url("${resolveUrl(style.src ?? style)}") layer(${style.layer ?? layer});`;
    document.head.append(createElement("style", { textContent, onload: resolve, onerror: resolve }));
    await promise;
  }
  for (const path of esmodules) await import(resolveUrl(path));
}

function handleWrite(frame) {
  receiveWrite(frame);
  refreshDirectory(frame);
}

/** Connect to the world, load its packages, and call the startup hooks in Foundry's order. */
async function startClient() {
  const data = await connectToWorld({ write: handleWrite, presence: receivePresence });
  Object.assign(globalThis, globals, { game: {} });
  new Function(data.system.script)();
  const packages = listPackages(data);
  for (const manifest of packages) await loadPackage(manifest);

  globalThis.game = createGame(data);
  if (!data.system.manifest) {
    Object.assign(actorTemplates, data.system.actor_types);
    registerBuiltInSheet(data.system.legacy_sheets);
  }
  loadCollection("Setting", data.documents.Setting);
  startTime();
  Hooks.callAll("init");

  for (const { baseUrl, languages = [] } of packages) {
    for (const { lang, path } of languages) if (lang === i18n.lang) await loadLanguage(`${baseUrl}/${path}`);
  }
  Hooks.callAll("i18nInit");

  for (const [name, kind] of Object.entries(COLLECTIONS)) game[name] = loadCollection(kind, data.documents[kind]);
  for (const id of data.active) game.users.get(id).active = true;
  game.user = game.users.get(data.userId);
  Hooks.callAll("setup");

  await showInterface();
  drawCanvas();
  data.releaseBufferedFrames();
  game.ready = true;
  Hooks.callAll("ready");
}

/** The fake's control interface, for tests only. The module must not use it. */
globalThis.host = {
  started: startClient(),
  waitForPendingFrames: () => sendRequest({ type: "ping" }),
  chooseSheet,
  doubleClickToken,
  emitTransportEvent,
  listBarChoices,
  notifications: notificationLog,
  openSettingsMenu,
  selectTokens,
  get tokenActorCount() {
    return countTokenActors();
  },
};
