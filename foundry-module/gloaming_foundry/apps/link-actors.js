/** Links any number of actors in one window, each to an existing character or to one created with the game's form. */

/** @import { ActorView } from "../client/types.js" */
/** @import { SyncController } from "../sync/controller.js" */
/** @import { LinkProposal } from "../sync/types.js" */
/** @import { Context } from "../views/types.js" */
import {
  findActorByUuid,
  hasUnlinkedPlayerTokens,
  listLinkedCharacterIds,
  readActorValues,
} from "../foundry/actors.js";
import { getModuleText } from "../foundry/i18n.js";
import { createElement, createViewRoot } from "../views/dom.js";
import { CommandForm } from "../views/form.js";
import { listArgumentNames } from "../views/form-model.js";
import { renderButton, requestAndNotify } from "./controls.js";
import { createViewContext } from "./view-context.js";

/**
 * Render a row for each of `proposals`, and a button that submits them all.
 * @param {LinkProposal[]} proposals
 * @param {SyncController} controller
 * @param {() => void} close Called when every actor has been linked or skipped.
 */
export function renderLinkActors(proposals, controller, close) {
  const unlinkedCharacters = listUnlinkedCharacters(controller);
  const rows = new Set(
    proposals.map((proposal) => {
      const row = createLinkRow(proposal, unlinkedCharacters, controller, () => {
        row.element.remove();
        rows.delete(row);
        if (!rows.size) close();
      });
      return row;
    }),
  );
  const submitAll = () => {
    for (const row of rows) row.submit();
  };
  return createViewRoot(
    "enrol",
    rows.size > 1 &&
      createElement(
        "div.buttons",
        {},
        createElement("button.button.primary", { type: "button", onclick: submitAll }, getModuleText("Enrol.All")),
      ),
    [...rows].map((row) => row.element),
  );
}

/**
 * Return the view that links the single actor of `proposal`.
 * @param {LinkProposal} proposal
 * @param {SyncController} controller
 * @param {object} options
 * @param {Map<string, boolean | string[]>} options.draft Field values by name. They are restored, and edits are added.
 * @param {(isLinked: boolean) => void} options.onFinished Called with false if the form was cancelled.
 */
export function createLinkForm(proposal, controller, { draft, onFinished }) {
  const { element } = createLinkRow(proposal, listUnlinkedCharacters(controller), controller, onFinished, draft);
  return createViewRoot("enrol", element);
}

/** Return the characters that have no actor. */
function listUnlinkedCharacters(/** @type {SyncController} */ controller) {
  const linkedIds = listLinkedCharacterIds();
  return [...controller.store.state.actors.values()].filter(({ id }) => !linkedIds.has(id));
}

/**
 * Create the row of one proposal. Return its element and the function that submits it.
 * @param {LinkProposal} proposal
 * @param {ActorView[]} unlinkedCharacters The characters that have no actor.
 * @param {SyncController} controller
 * @param {(isLinked: boolean) => void} onFinished
 * @param {Map<string, boolean | string[]>} [draft]
 */
function createLinkRow(
  { uuid, name, namesake: sameNameId, prefill },
  unlinkedCharacters,
  controller,
  onFinished,
  draft,
) {
  /** @type {Context} Sends the form's command in an `enrol` frame, which links the character that it creates. */
  const context = Object.assign(createViewContext(controller), {
    sendCommand: /** @type {Context["sendCommand"]} */ (command, options) =>
      controller.requestFrame({ type: "enrol", uuid, order: { ...options, command } }),
  });
  const ask = listArgumentNames("new", context).filter((field) => field !== "count");
  const formContainer = createElement("div");
  const form = new CommandForm(formContainer, { label: getModuleText("Enrol.Create"), verb: "new", ask }, context, {
    values: prefill,
    draft,
    preview: false,
    onClose: (response) => onFinished(Boolean(response)),
  });
  // No hook reports that the row has been removed from its window.
  const unsubscribe = controller.store.addListener(() => {
    if (wasAttached && !formContainer.isConnected) {
      form.unmount();
      unsubscribe();
    }
    wasAttached = formContainer.isConnected;
  });
  let wasAttached = false;

  const actor = findActorByUuid(uuid);
  const tokenWarning =
    actor && hasUnlinkedPlayerTokens(actor) && createElement("p.hint", {}, getModuleText("Enrol.Unlinked"));

  async function linkCharacter() {
    const values = actor ? readActorValues(actor, controller.syncStatus?.paths ?? []) : {};
    if (await requestAndNotify(controller, { type: "enrol", uuid, character: characterSelect.value, values })) {
      onFinished(true);
    }
  }

  const linkButtons = createElement(
    "div.buttons",
    {},
    renderButton(getModuleText("Enrol.Link"), linkCharacter),
    renderButton(getModuleText("Enrol.Skip"), () => onFinished(false)),
  );
  /** @type {() => void} */
  const updateBody = () => {
    formContainer.hidden = Boolean(characterSelect.value);
    linkButtons.hidden = !characterSelect.value;
  };
  const characterSelect = createElement(
    "select",
    { "aria-label": getModuleText("Enrol.Choice", { name }), onchange: updateBody },
    createElement("option", { value: "" }, getModuleText("Enrol.New")),
    unlinkedCharacters.map(({ id, name }) =>
      createElement("option", { value: id, selected: id === sameNameId }, getModuleText("Enrol.LinkTo", { name })),
    ),
  );
  updateBody();
  return {
    element: createElement(
      "section.enrolment",
      { "aria-label": name },
      createElement("h3.name", {}, name),
      tokenWarning,
      characterSelect,
      formContainer,
      linkButtons,
    ),
    submit: () => (characterSelect.value ? linkCharacter() : formContainer.querySelector("form")?.requestSubmit()),
  };
}
