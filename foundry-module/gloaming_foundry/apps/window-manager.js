/** The module's windows. Each shows a shared view with the controls that only Foundry needs. */

/** @import { ActorView } from "../client/types.js" */
/** @import { SheetHost } from "../foundry/actor-sheet.js" */
/** @import { SyncController } from "../sync/controller.js" */
/** @import { LinkProposal } from "../sync/types.js" */
import { createUniqueId } from "../client/connection.js";
import { openActorSheet } from "../foundry/actor-sheet.js";
import {
  buildLinkCandidate,
  findActorByUuid,
  findLinkedActor,
  getActorName,
  listSelectedUuids,
  readActorFlag,
} from "../foundry/actors.js";
import { closeWindow, openWindow } from "../foundry/application.js";
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { getCurrentUser } from "../foundry/users.js";
import { createElement, createSection, createViewRoot } from "../views/dom.js";
import { mountView } from "../views/mount.js";
import { renderPanel } from "../views/panel.js";
import { renderOwnResult } from "../views/result-bar.js";
import { renderSheet } from "../views/sheet.js";
import { renderTracker } from "../views/tracker.js";
import { mountActorSheet } from "./actor-sheet.js";
import { renderConflictPrompts, renderConnection, renderSyncProblems } from "./connection.js";
import { renderButton, requestAndNotify } from "./controls.js";
import { renderLinkActors } from "./link-actors.js";
import { createViewContext } from "./view-context.js";

/** Opens each of the module's windows, or raises it if it is already open. */
export class WindowManager {
  #controller;

  constructor(/** @type {SyncController} */ controller) {
    this.#controller = controller;
  }

  /** Open the panel, or the connection window for a GM who is neither paired nor relayed. */
  openPanel() {
    const controller = this.#controller;
    if (getCurrentUser().gm && !controller.connection && controller.offlineReason) return this.openConnection();
    return this.#openMountedWindow("panel", getModuleText("Open.Panel"), 1180, () => {
      const context = Object.assign(createViewContext(controller), {
        openSheet: (/** @type {string} */ id) => this.openCharacterSheet(id),
      });
      const hostButtons = [renderButton(getModuleText("Open.Tracker"), () => this.openTracker())];
      const linkItem = {
        label: getModuleText("Open.EnrolSelected"),
        onSelect: () => this.openLinkActors(listSelectedUuids()),
      };
      const connectionItem = { label: getModuleText("Open.Connection"), onSelect: () => this.openConnection() };
      const hostItems = controller.hasDirectConnection ? [linkItem, connectionItem] : [connectionItem];
      return createViewRoot("frame", renderSyncProblems(controller), renderPanel(context, { hostButtons, hostItems }));
    });
  }

  /** Open the tracker window. */
  openTracker() {
    return this.#openMountedWindow("tracker", getModuleText("Open.Tracker"), 560, () =>
      renderTracker(createViewContext(this.#controller)),
    );
  }

  /** Open the connection window. */
  openConnection() {
    return this.#openMountedWindow("connection", getModuleText("Connection.Title"), 460, () =>
      renderConnection(this.#controller),
    );
  }

  /** Open the sheet of the actor `uuid`. If the actor is not linked, the GM gets the linking form. */
  openSheetByUuid(/** @type {string} */ uuid) {
    const actor = findActorByUuid(uuid);
    const flag = readActorFlag(actor);
    if (flag) return this.openCharacterSheet(flag.id, actor);
    return (
      openActorSheet(actor) ??
      (getCurrentUser().gm ? this.openLinkActors([uuid]) : showNotification(getModuleText("Sheet.NotEnrolled")))
    );
  }

  /**
   * Open a character's sheet: its actor's own sheet if that is the Gloaming sheet, and otherwise a window.
   * @param {string} id The character's id.
   * @param {Actor} [actor]
   */
  openCharacterSheet(id, actor = findLinkedActor(id)) {
    const title = getModuleText("Sheet.Title", { name: this.#getCharacterView(id, actor)?.name ?? actor?.name ?? "" });
    return (
      openActorSheet(actor) ??
      this.#openMountedWindow(`sheet-${id}`, title, 480, () => this.#renderCharacter(id, actor))
    );
  }

  /** Return the title of the Gloaming sheet of `actor`: its character's name, or its own if it has no character. */
  getActorSheetTitle(/** @type {Actor} */ actor) {
    const flag = readActorFlag(actor);
    return (flag && this.#getCharacterView(flag.id, actor)?.name) || getActorName(actor);
  }

  /**
   * Mount the Gloaming sheet of `host.actor` in `content`. Return the function that unmounts it.
   * @param {HTMLElement} content
   * @param {SheetHost} host
   */
  mountActorSheet(content, host) {
    // The character's window may date from before it had this actor, or from before the GM chose this sheet.
    const flag = readActorFlag(host.actor);
    if (flag) closeWindow(`sheet-${flag.id}`);
    return mountActorSheet(content, host, this.#controller, {
      renderCharacter: (id) => this.#renderCharacter(id, host.actor),
      openConnection: () => this.openConnection(),
    });
  }

  /** Return the view of the character `id`. Until this tab has a snapshot, it comes from the flag of `actor`. */
  #getCharacterView(/** @type {string} */ id, /** @type {Actor | undefined} */ actor) {
    const { state } = this.#controller.store;
    return state.table ? state.actors.get(id) : readActorFlag(actor)?.view;
  }

  #renderCharacter(/** @type {string} */ id, /** @type {Actor | undefined} */ actor) {
    const controller = this.#controller;
    const view = this.#getCharacterView(id, actor);
    if (!view) {
      return createViewRoot(
        "frame",
        createElement("p.empty", {}, controller.offlineReason || getModuleText("Sheet.Unknown")),
      );
    }
    const context = createViewContext(controller);
    // Searching the world for the actor on every render would be slow.
    if (actor) context.getPortrait = () => actor.img ?? undefined;
    const linkedActor = controller.hasDirectConnection ? findLinkedActor(id) : null;
    const unlinkItem = linkedActor && {
      label: getModuleText("Sheet.Unlink"),
      onSelect: () => requestAndNotify(controller, { type: "enrol", uuid: linkedActor.uuid }),
    };
    return createViewRoot(
      "frame",
      renderSheet(view, context, unlinkItem ? [unlinkItem] : []),
      controller.hasDirectConnection && !linkedActor && this.#renderActorCreation(view),
      renderOwnResult(context, id),
    );
  }

  /** Open the window that links those of the actors `uuids` that are not linked yet. */
  async openLinkActors(/** @type {string[]} */ uuids) {
    const controller = this.#controller;
    if (!controller.connection && controller.offlineReason) return this.openConnection();
    const candidates = uuids.flatMap((uuid) => findActorByUuid(uuid) ?? []).map(buildLinkCandidate);
    const response = await requestAndNotify(controller, { type: "propose", candidates });
    if (!response) return;
    const proposals = /** @type {LinkProposal[]} */ (response.value).filter(({ linked }) => !linked);
    if (!proposals.length) {
      return showNotification(getModuleText(uuids.length ? "Enrol.Already" : "Enrol.Nobody"), "info");
    }
    await openWindow(
      { name: `enrol-${createUniqueId()}`, title: getModuleText("Enrol.Title"), width: 560 },
      (content, close) => {
        content.append(renderLinkActors(proposals, controller, close));
      },
    );
  }

  /** Open the conflict window for each new conflict. An unresolved conflict also stays listed in the panel. */
  watchConflicts() {
    const controller = this.#controller;
    let shownIds = new Set();
    controller.store.addListener(() => {
      const currentIds = new Set(controller.syncStatus?.questions.map(({ id }) => id));
      if (!currentIds.isSubsetOf(shownIds)) this.#openConflictPrompts();
      shownIds = currentIds;
    });
  }

  #openConflictPrompts() {
    const { store } = this.#controller;
    return openWindow({ name: "questions", title: getModuleText("Open.Questions"), width: 480 }, (content, close) => {
      const { unmount } = mountView(
        content,
        () => createViewRoot("frame", renderConflictPrompts(this.#controller)),
        store,
      );
      const unsubscribe = store.addListener(() => this.#controller.syncStatus?.questions.length || close());
      return () => {
        unmount();
        unsubscribe();
      };
    });
  }

  /** Render the GM's button that creates an actor for a character that has none. */
  #renderActorCreation(/** @type {ActorView} */ { id, seen }) {
    const button = renderButton(getModuleText("Sheet.MakeActor"), () =>
      requestAndNotify(this.#controller, { type: "make-actor", character: id }),
    );
    const nameWarning = seen === false && createElement("p.hint", {}, getModuleText("Sheet.NameTravels"));
    return createSection(getModuleText("Sheet.Foundry"), createElement("div.buttons", {}, button), nameWarning);
  }

  /**
   * Open the window `name`, and keep `renderView` mounted in it until it closes.
   * @param {string} name
   * @param {string} title
   * @param {number} width
   * @param {() => Element} renderView
   */
  #openMountedWindow(name, title, width, renderView) {
    return openWindow(
      { name, title, width },
      (content) => mountView(content, renderView, this.#controller.store).unmount,
    );
  }
}
