/** The roll and odds widgets. */

/** @import { Chances, Die, RollResult } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { createElement, getViewText } from "./dom.js";

/** Render the total and outcome of `roll`, with every die and modifier. */
export function renderRoll(/** @type {RollResult} */ roll, /** @type {Context} */ context) {
  const terms = [
    ...(roll.dice ?? []).map((die) => renderDie(die, context)),
    ...(roll.modifiers ?? []).map(({ source, amount }) =>
      createElement("span.modifier", {}, createElement("b", {}, formatSignedAmount(amount)), ` ${source}`),
    ),
  ];
  return createElement(
    "div.roll",
    { "data-success": String(roll.success ?? "") },
    createElement(
      "div.verdict",
      {},
      roll.total != null && createElement("span.total", {}, String(roll.total).replace("-", "−")),
      createElement(
        "span.words",
        {},
        roll.outcome && createElement("strong.outcome", {}, roll.outcome),
        createElement(
          "span.hint",
          {},
          roll.against ? getViewText(context, "Against", { title: roll.title, against: roll.against }) : roll.title,
        ),
      ),
    ),
    terms.length > 0 && createElement("div.terms", {}, terms),
    roll.notes && createElement("div", {}, ...roll.notes.map((note) => createElement("p.hint", {}, note))),
  );
}

function renderDie(/** @type {Die} */ { sides, face, label, sign = 1 }, /** @type {Context} */ context) {
  const name = [label, `d${sides}`].filter(Boolean).join(" ");
  const faceText = sides === "F" ? ["−", "", "+"][face + 1] : `${sign < 0 ? "−" : ""}${face}`;
  const description = getViewText(context, sign ? "Die" : "DieLeftOut", { name, face: sign < 0 ? -face : face });
  return createElement(
    "span.die",
    { role: "img", "aria-label": description, title: description, "data-sign": sign },
    createElement("b", {}, faceText),
    (sides !== "F" || label) && createElement("small", {}, name),
  );
}

function formatSignedAmount(/** @type {number} */ amount) {
  return amount < 0 ? `−${-amount}` : `+${amount}`;
}

/** Render a bar and a percentage for each outcome in `chances`. */
export function renderChances(/** @type {Chances} */ chances) {
  return createElement(
    "div.chances",
    { role: "group", "aria-label": chances.label },
    createElement("p.caption", {}, chances.label),
    chances.rows.map(([outcome, chance]) =>
      createElement(
        "div.chance",
        {},
        createElement("span", {}, outcome),
        createElement("span.track", { "data-shape": "bar", "--share": chance }),
        createElement("b", {}, formatPercent(chance)),
      ),
    ),
  );
}

/** Format the probability `chance` as a percentage. Only exactly 0 and 1 are shown as 0% and 100%. */
export function formatPercent(/** @type {number} */ chance) {
  if (chance > 0 && chance < 0.001) return "<0.1%";
  if (chance < 1 && chance > 0.999) return ">99.9%";
  return `${Number((chance * 100).toFixed(1))}%`;
}
