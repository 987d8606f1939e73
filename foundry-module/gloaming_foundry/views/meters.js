/** The meter widgets, with their − and + buttons. */

/** @import { ButtonAction, Cell, Meter, Widget } from "../client/local-types.js" */
/** @import { ActorView } from "../client/types.js" */
/** @import { Context, WidgetScope } from "./types.js" */
import { bindAction, canUseAction } from "./action-state.js";
import { preferences, renderActionButton } from "./actions.js";
import { createElement, getViewText } from "./dom.js";
import { memoizeChildren } from "./mount.js";

/** A meter with a higher maximum is rendered as a continuous bar. */
const MAX_PIP_COUNT = 12;
const TINT_COUNT = 8;

/**
 * Return true if `cell` is a meter whose maximum is 0. It represents a pool that the character does not have, such as
 * an adversary's Hope.
 */
export function isZeroSizeMeter(/** @type {Cell | Widget} */ cell) {
  return typeof cell === "object" && "max" in cell && cell.max === 0;
}

/** Render the text or meter in the table `cell`. A zero-size meter renders as "". */
export function renderCell(/** @type {Cell} */ cell, /** @type {WidgetScope} */ scope) {
  if (isZeroSizeMeter(cell)) return "";
  return typeof cell === "string" ? cell : renderMeter(cell, scope, false);
}

/**
 * Render `meter` between the − and + buttons that the user may press.
 * @param {Meter} meter
 * @param {WidgetScope} scope
 * @param {boolean} [showsLabel]
 */
export function renderMeter(meter, scope, showsLabel = true) {
  const { field, label, value, max } = meter;
  const { context, subject } = scope;
  const actor = subject === "table" ? undefined : subject;
  return memoizeChildren(
    createElement("div.meter", { key: field, "data-field": field, "--tint": getMeterColor(label, context) }),
    [label, value, max, actor?.name, ...listControlInputs(actor, context)],
    () => renderMeterContent(meter, scope, showsLabel),
  );
}

/** Return what the buttons of `actor` depend on besides its own view, as inputs of `memoizeChildren`. */
export function listControlInputs(/** @type {ActorView | undefined} */ actor, /** @type {Context} */ context) {
  const { table, forms } = context.state;
  const isOwned = context.isGm || (actor && context.ownsActor(actor.id));
  const verbs = table?.allowed_verbs?.join();
  return [actor?.id, isOwned, table?.steppers, verbs, forms, context.offlineReason, preferences.asksFirst];
}

/**
 * @param {Meter} meter
 * @param {WidgetScope} scope
 * @param {boolean} showsLabel
 */
function renderMeterContent(meter, { context, subject }, showsLabel) {
  const { field, label, value, max } = meter;
  const actor = subject === "table" ? undefined : subject;
  const name = actor?.name ?? getViewText(context, "Tracker.Table");
  const stepper = (subject && context.state.table?.steppers?.[field]) || {};
  const [decrease, increase] = [stepper.decrease, stepper.increase].map((actions = []) =>
    actions.map((action) => bindAction(action, actor)).find((action) => canUseAction(action, context)),
  );
  const renderStep = (/** @type {ButtonAction | undefined} */ action, /** @type {"decrease" | "increase"} */ step) => {
    if (!action) return null;
    const title = getViewText(context, "Meter.Step", { name, action: action.label, label });
    const attributes = { key: step, "data-step": step, "data-label": title, "aria-label": title, title };
    const content = [step === "decrease" ? "−" : "+"];
    return renderActionButton(action, context, { variant: "step", content, attributes, isRepeatable: true });
  };
  const content = [
    showsLabel && createElement("span.label", {}, label, " "),
    createElement("span.count", {}, createElement("b", {}, value), `/${max}`),
    renderTrack(meter),
  ];
  // Pressing the value sets it for the GM, and lets a player take several steps at once.
  const playerStep = decrease ?? increase;
  const setAction = {
    label: getViewText(context, "Meter.Set", { label }),
    verb: "set",
    preset: { field },
    ask: ["value"],
  };
  const editAction = context.isGm
    ? playerStep && bindAction(setAction, actor)
    : playerStep && { ...playerStep, label: `${playerStep.label} ${label}`, ask: ["amount"] };
  const title = getViewText(context, "Meter.Edit", { name, label, value, max, action: editAction?.label ?? "" });
  const gauge = editAction
    ? renderActionButton(editAction, context, {
        variant: "gauge",
        content,
        attributes: { title, "aria-label": title },
        subjectName: name,
        values: { value: String(value) },
      })
    : createElement("span.gauge", {}, content);
  return [renderStep(decrease, "decrease"), gauge, renderStep(increase, "increase")];
}

function renderTrack(/** @type {Meter} */ { widget, label, value, max }) {
  const hasPips = max <= MAX_PIP_COUNT;
  return createElement(
    "span.track",
    {
      role: "meter",
      "aria-label": label,
      "aria-valuenow": value,
      "aria-valuemin": 0,
      "aria-valuemax": max,
      "data-shape": hasPips ? widget : "bar",
      "--share": hasPips ? null : Math.min(1, value / max),
    },
    hasPips && Array.from({ length: max }, (_, index) => createElement("span.pip", { "data-on": index < value })),
  );
}

/**
 * Return the CSS color of the meter `label`. It depends on the meter's index among a character's meters, so it is the
 * same on every sheet and chart.
 * @param {string} label
 * @param {Context} context
 */
export function getMeterColor(label, context) {
  const meters = context.state.actors.values().find((actor) => actor.meters)?.meters ?? [];
  return `var(--gl-tint-${(meters.findIndex((meter) => meter.label === label) + 1) % TINT_COUNT})`;
}
