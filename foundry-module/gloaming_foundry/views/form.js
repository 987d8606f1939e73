/** The form for any command, built from the daemon's description of its arguments. */

/** @import { ButtonAction, DaemonResponse } from "../client/local-types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Context, Field, FormSettings } from "./types.js" */
import { findCurrentAction, getSubjectId } from "./action-state.js";
import { createElement, getViewText } from "./dom.js";
import { recordOwnEntry, watchStaleness } from "./feedback.js";
import { renderField } from "./fields.js";
import { FormModel, readValue } from "./form-model.js";
import { mountView } from "./mount.js";
import { planOutlook, renderOutlook } from "./outlook.js";
import { useQuery } from "./query.js";
import { rewordMessage } from "./wording.js";

/** The form of one action, mounted in a container. It follows every update until `unmount` is called. */
export class CommandForm {
  /** True from a submit until its response. */
  isSending = false;
  /** @type {DaemonResponse | null} The response to the latest submit, while it is current. */
  #response = null;
  #stopWatching = () => {};
  #context;
  #settings;
  #view;

  /**
   * @param {Element} container
   * @param {ButtonAction} action Its `ask` names the fields.
   * @param {Context} context
   * @param {FormSettings & {renderHeader?: () => Child}} settings
   */
  constructor(container, action, context, settings) {
    this.#context = context;
    this.#settings = settings;
    this.model = new FormModel(action, context, settings);
    this.#view = mountView(container, () => this.#renderForm(), context.store);
  }

  /** Stop following updates. */
  unmount() {
    this.#stopWatching();
    this.#view.unmount();
  }

  #setResponse(/** @type {DaemonResponse | null} */ response) {
    this.#stopWatching();
    this.#response = response;
    if (response) {
      this.#stopWatching = watchStaleness(getSubjectId(this.model.action), this.#context, () =>
        this.#setResponse(null),
      );
    }
    this.#view.scheduleRender();
  }

  #setValue = (/** @type {string} */ key, /** @type {boolean | string[]} */ value) => {
    this.model.setValue(key, value);
    this.#setResponse(null);
  };

  #buildRequest(/** @type {Field[]} */ fields) {
    const request = this.model.buildRequest(fields);
    return this.#settings.wrapCommand?.(...request) ?? request;
  }

  async #handleSubmit(/** @type {SubmitEvent} */ event) {
    event.preventDefault();
    // A Foundry window that is itself a form must not handle this event.
    event.stopPropagation();
    const fields = this.model.listFields();
    if (this.isSending || this.#context.offlineReason || listMissingFields(fields).length) return;
    this.isSending = true;
    this.#setResponse(null);
    const response = await this.#context.sendCommand(...this.#buildRequest(fields));
    const isApplied = recordOwnEntry(response, this.#context);
    this.isSending = isApplied;
    if (isApplied) return this.#settings.onClose?.(response);
    this.#setResponse(response);
    this.#settings.onUnapplied?.(response);
  }

  #renderForm() {
    const [{ model }, context] = [this, this.#context];
    model.action = findCurrentAction(model.action, context.state);
    const { action } = model;
    const fields = model.listFields();
    const missingFields = listMissingFields(fields);
    const fullPlan = planOutlook(action, this.#buildRequest(fields), context, this.#settings);
    const plan = missingFields.length ? null : fullPlan;
    // While sending, the command's own update would make the outlook describe a second use of it.
    const { response, isCurrent } = useQuery("outlook", (!this.isSending && plan?.request) || null, context);
    const { summary, details } =
      plan && response?.type === "done" ? renderOutlook(response, plan.purpose, context) : {};
    const { shownFields = [], foldedFields = [] } = Object.groupBy(fields, ({ isFolded }) =>
      isFolded ? "foldedFields" : "shownFields",
    );
    const renderFields = (/** @type {Field[]} */ someFields) =>
      someFields.length > 0 &&
      createElement("div.fields", {}, ...someFields.map((field) => renderField(field, this.#setValue, context)));
    // A refusal that names a folded field unfolds it.
    const refusalText = [this.#response, response].find((candidate) => candidate?.type === "refused")?.message ?? "";
    const hint = !shownFields.length && !fullPlan && context.state.forms[action.verb]?.hint;
    return createElement(
      "form.form",
      { "aria-label": action.label, "data-outlook": fullPlan?.purpose, onsubmit: (event) => this.#handleSubmit(event) },
      this.#settings.renderHeader?.(),
      createElement(
        "div.body",
        { tabindex: shownFields.length || !details ? null : 0 },
        hint && createElement("p.hint", {}, hint),
        renderFields(shownFields),
        foldedFields.length > 0 &&
          createElement(
            "details.options",
            {
              open: foldedFields.some(({ argument }) =>
                refusalText.includes(`--${argument.name.replaceAll("_", "-")}`),
              ),
            },
            createElement("summary", {}, getViewText(context, "Form.Options")),
            renderFields(foldedFields),
          ),
        details && createElement("div.details", { "aria-busy": String(!isCurrent) }, details),
      ),
      createElement(
        "div.foot",
        {},
        createElement(
          "div.outlook",
          { "aria-live": "polite", "aria-busy": String(!isCurrent), tabindex: plan?.purpose === "preview" ? 0 : null },
          this.#renderStatus(fields, missingFields, response) || summary,
        ),
        this.#renderButtons(missingFields.length > 0),
      ),
    );
  }

  /**
   * Render what takes precedence over the outlook: the connection's state, a response, or what is still missing.
   * @param {Field[]} fields
   * @param {Field[]} missingFields
   * @param {DaemonResponse | null} outlookResponse
   * @returns {Child}
   */
  #renderStatus(fields, missingFields, outlookResponse) {
    const context = this.#context;
    const labels = Object.fromEntries(fields.map(({ argument, label }) => [argument.name, label]));
    const renderMessage = (/** @type {string} */ spec, /** @type {string} */ role, /** @type {string} */ message) =>
      createElement(spec, { role }, rewordMessage(message, context, labels));
    if (this.isSending) {
      const key = context.offlineReason ? "Form.SendingOffline" : "Form.Sending";
      return renderMessage("p.hint", "status", getViewText(context, key));
    }
    if (context.offlineReason) return renderMessage("p.refusal", "alert", context.offlineReason);
    const response = this.#response;
    if (response?.type === "done" && !response.widgets.length) return context.renderResponse(response, context);
    const refusal = [response, outlookResponse].find((candidate) => candidate?.type === "refused");
    if (refusal) {
      const canOverride = refusal.rule && fields.some(({ key, isChecked }) => key === "option.force" && !isChecked);
      const onclick = () => this.#setValue("option.force", true);
      return createElement(
        "div.stack",
        {},
        renderMessage("p.refusal", refusal === response ? "alert" : "status", refusal.message),
        canOverride && createElement("button.link", { type: "button", onclick }, getViewText(context, "Override")),
      );
    }
    const names = missingFields.map(({ label }) => label).join(", ");
    return names && createElement("p.hint", {}, getViewText(context, "Form.Missing", { names }));
  }

  #renderButtons(/** @type {boolean} */ isIncomplete) {
    const context = this.#context;
    const isForced = this.model.values.get("option.force") === true;
    const label = this.#settings.submitLabel ?? this.model.action.label;
    return createElement(
      "div.buttons",
      {},
      createElement(
        "button.button",
        { type: "button", onclick: () => this.#settings.onClose?.(null) },
        // A command that has been sent cannot be cancelled.
        getViewText(context, this.isSending ? "Form.Close" : "Form.Cancel"),
      ),
      createElement(
        "button.button.primary",
        {
          type: "submit",
          "aria-disabled": this.isSending || context.offlineReason ? "true" : null,
          "data-incomplete": isIncomplete,
        },
        isForced ? getViewText(context, "Form.Forced", { label }) : label,
      ),
    );
  }
}

/** Return the required `fields` that are blank. */
function listMissingFields(/** @type {Field[]} */ fields) {
  return fields.filter((field) => field.isRequired && readValue(field) === undefined);
}
