/** The content of an actor's Gloaming sheet: its character, the form that creates one, or why neither is available. */

/** @import { SheetHost } from "../foundry/actor-sheet.js" */
/** @import { SyncController } from "../sync/controller.js" */
/** @import { LinkProposal } from "../sync/types.js" */
import { buildLinkCandidate, readActorFlag } from "../foundry/actors.js";
import { getModuleText } from "../foundry/i18n.js";
import { createElement, createViewRoot } from "../views/dom.js";
import { mountView } from "../views/mount.js";
import { renderButton } from "./controls.js";
import { createLinkForm } from "./link-actors.js";

/** @type {Map<string, Map<string, boolean | string[]>>} Unsubmitted field values by actor UUID, kept until a reload. */
const draftsByUuid = new Map();

/** The creation form of one actor. It is outside the mounted view, so no render resets its fields. */
class CreationForm {
  element = createElement("div", { hidden: true });
  /** Why the daemon returned no proposal, or "". */
  errorMessage = "";
  /** The journal entry at the latest request, so that an unsuccessful one is repeated only after a change. */
  #requestedAtEntry = -1;
  #requestCount = 0;
  #controller;
  #host;
  #onChange;

  /**
   * @param {SyncController} controller
   * @param {SheetHost} host
   * @param {() => void} onChange
   */
  constructor(controller, host, onChange) {
    this.#controller = controller;
    this.#host = host;
    this.#onChange = onChange;
  }

  /** True if the form is visible. */
  get isShown() {
    return !this.element.hidden;
  }

  /** Remove the form if the actor has a character. Otherwise request one, if this tab can. */
  updateVisibility() {
    const { actor } = this.#host;
    const { hasDirectConnection, syncStatus, store } = this.#controller;
    const isLinked = Boolean(readActorFlag(actor));
    if (isLinked) this.#discardForm();
    if (isLinked || actor.pack || !hasDirectConnection || !syncStatus || store.state.audience !== "gm") {
      this.#requestedAtEntry = -1;
    } else if (!this.isShown && this.#requestedAtEntry !== store.state.entry) {
      this.#requestedAtEntry = store.state.entry;
      this.#requestProposal();
    }
  }

  async #requestProposal() {
    const { actor, close } = this.#host;
    const requestNumber = ++this.#requestCount;
    const response = await this.#controller.requestFrame({ type: "propose", candidates: [buildLinkCandidate(actor)] });
    if (requestNumber !== this.#requestCount) return;
    this.errorMessage = response.type === "refused" ? response.message : "";
    const [proposal] = response.type === "done" ? /** @type {LinkProposal[]} */ (response.value) : [];
    if (proposal && !proposal.linked) {
      const draft = draftsByUuid.get(actor.uuid) ?? new Map();
      draftsByUuid.set(actor.uuid, draft);
      const onFinished = (/** @type {boolean} */ isLinked) => (isLinked ? this.#discardForm() : close());
      this.element.replaceChildren(createLinkForm(proposal, this.#controller, { draft, onFinished }));
      this.element.hidden = false;
    }
    this.#onChange();
  }

  #discardForm() {
    this.#requestCount++;
    draftsByUuid.delete(this.#host.actor.uuid);
    if (!this.isShown) return;
    this.element.replaceChildren();
    this.element.hidden = true;
    this.#onChange();
  }
}

/**
 * Return the notice on the sheet of an actor that has no character.
 * @param {Actor} actor
 * @param {CreationForm} form
 * @param {SyncController} controller
 * @param {() => unknown} openConnection
 */
function renderUnlinkedNotice(actor, form, controller, openConnection) {
  const renderHint = (/** @type {string} */ message) => createElement("p.hint", { role: "status" }, message);
  if (actor.pack) return [renderHint(getModuleText("ActorSheet.InCompendium"))];
  if (!controller.createHostContext().isGm) return [renderHint(getModuleText("ActorSheet.AskGm"))];
  if (!controller.hasDirectConnection) {
    return [
      renderHint(getModuleText(controller.connection ? "ActorSheet.NeedsDaemon" : "ActorSheet.NeedsPairing")),
      controller.connection && createElement("p.offline", {}, controller.connection.offlineReason),
      createElement("div.buttons", {}, renderButton(getModuleText("Open.Connection"), openConnection)),
    ];
  }
  return [
    renderHint(
      form.isShown ? getModuleText("ActorSheet.Create") : form.errorMessage || getModuleText("ActorSheet.Waiting"),
    ),
  ];
}

/**
 * Mount the sheet of `host.actor` in `content`, and keep it current. Return the function that unmounts it.
 * @param {HTMLElement} content
 * @param {SheetHost} host
 * @param {SyncController} controller
 * @param {{renderCharacter: (id: string) => Element, openConnection: () => unknown}} windows
 */
export function mountActorSheet(content, host, controller, { renderCharacter, openConnection }) {
  const viewContainer = createElement("div");
  const form = new CreationForm(controller, host, () => view.scheduleRender());
  content.append(viewContainer, form.element);
  const view = mountView(viewContainer, () => {
    const flag = readActorFlag(host.actor);
    if (flag) return renderCharacter(flag.id);
    return createViewRoot("unlinked", renderUnlinkedNotice(host.actor, form, controller, openConnection));
  });
  const unsubscribe = controller.store.addListener(() => {
    form.updateVisibility();
    view.scheduleRender();
    host.refreshTitle();
  });
  form.updateVisibility();
  return () => {
    unsubscribe();
    view.unmount();
  };
}
