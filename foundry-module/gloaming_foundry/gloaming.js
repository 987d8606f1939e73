/** The module's entry point, which connects its components. Only foundry/ and self-check/ call Foundry's API. */

import { mountChatCard } from "./apps/chat-card.js";
import { WindowManager } from "./apps/window-manager.js";
import { registerActorSheet } from "./foundry/actor-sheet.js";
import { onActorsChanged } from "./foundry/actors.js";
import { onChatCardRendered } from "./foundry/chat.js";
import { callEntryHook, onInit, onReady, publishApi } from "./foundry/lifecycle.js";
import { addEntryPoints } from "./foundry/menus.js";
import { registerSettings } from "./foundry/settings.js";
import { registerStatuses } from "./foundry/statuses.js";
import { SyncController } from "./sync/controller.js";
import { followFoundryborne } from "./sync/foundryborne.js";
import { watchOffers } from "./sync/offer-notifications.js";

const controller = new SyncController();
const windowManager = new WindowManager(controller);

addEntryPoints(windowManager);
onChatCardRendered((entry, container) => mountChatCard(entry, container, controller));

onInit(() => {
  registerActorSheet({
    getTitle: (actor) => windowManager.getActorSheetTitle(actor),
    mount: (content, host) => windowManager.mountActorSheet(content, host),
  });
  registerSettings(() => windowManager.openConnection());
  publishApi({
    run: (/** @type {string} */ line) => controller.runCommandLine(line),
    send: controller.createHostContext().sendCommand,
    openPanel: () => windowManager.openPanel(),
    openTracker: () => windowManager.openTracker(),
    openSheet: (/** @type {string} */ uuid) => windowManager.openSheetByUuid(uuid),
  });
});

onReady(() => {
  controller.onEntry(callEntryHook);
  controller.store.addListener((frame) => frame && registerStatuses(frame.table.conditions));
  // Character ownership is read from the actors, so an actor change must re-render the views.
  onActorsChanged(() => controller.store.notifyListeners());
  watchOffers(controller);
  followFoundryborne(controller);
  windowManager.watchConflicts();
  controller.start();
});
