/** A module that records the hooks and socket messages it receives, and opens one window from every entry point. */
const recorded = { hooks: [], messages: [] };
globalThis.recorded = recorded;

class ProbeWindow extends foundry.applications.api.ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "probe", classes: ["probe"], window: { title: "PROBE.Open" } };

  _renderHTML() {
    return Object.assign(document.createElement("output"), { textContent: this.options.from ?? "menu" });
  }

  _replaceHTML(output, content) {
    content.replaceChildren(output);
  }
}

class ProbeSheet extends foundry.applications.sheets.ActorSheetV2 {
  _renderHTML() {
    return Object.assign(document.createElement("input"), { name: "name", value: this.actor.name });
  }

  _replaceHTML(input, content) {
    content.replaceChildren(input);
  }
}

const label = "PROBE.Open";
const openWindow = (from) => new ProbeWindow({ from }).render({ force: true });

Hooks.once("init", () => {
  game.settings.register("probe", "secret", { scope: "client", type: String, default: "" });
  game.settings.register("probe", "shared", { scope: "world", type: Number, default: 0 });
  game.settings.registerMenu("probe", "menu", { name: label, label, type: ProbeWindow, restricted: true });
  foundry.applications.apps.DocumentSheetConfig.registerSheet(Actor, "probe", ProbeSheet, { label });
  game.socket.on("module.probe", (payload, sender) => recorded.messages.push([payload, game.users.get(sender).name]));
});

Hooks.on("updateActor", (actor, { _id, ...changed }) => recorded.hooks.push([actor.uuid, changed]));
Hooks.on("createActiveEffect", (effect) => recorded.hooks.push([effect.parent.uuid, [...effect.statuses]]));
Hooks.on("updateWorldTime", (time, delta) => recorded.hooks.push([time, delta]));
Hooks.on("userConnected", (user, connected) => recorded.hooks.push([user.name, connected]));

Hooks.on("getHeaderControlsActorSheetV2", (_app, controls) =>
  controls.push({ label, onClick: () => openWindow("header") }),
);
Hooks.on("getActorSheetHeaderButtons", (_app, buttons) => buttons.push({ label, onclick: () => openWindow("legacy") }));
Hooks.on("getActorContextOptions", (_app, entries) => entries.push({ label, onClick: () => openWindow("actor") }));
Hooks.on("getFolderContextOptions", (_app, entries) => entries.push({ label, onClick: () => openWindow("folder") }));
Hooks.on("getSceneControlButtons", (controls) => {
  controls.tokens.tools.probe = { name: "probe", title: label, button: true, onChange: () => openWindow("tool") };
});
Hooks.on("renderTokenHUD", (hud, html) => html.querySelector(".col.right").append(hud.document.actor.name));
Hooks.on("renderChatMessageHTML", (_message, html) => html.classList.add("probed"));
