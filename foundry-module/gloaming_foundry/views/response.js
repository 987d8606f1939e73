/** The content of the daemon's response to a query, a dry run or a command that changed nothing. */

/** @import { Done } from "../client/types.js" */
/** @import { Context, ResponsePurpose } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { renderEventSummary } from "./event-summary.js";
import { renderWidgets } from "./widgets.js";

/**
 * Render the summary, widgets and warnings of `response`.
 * @param {Required<Done>} response
 * @param {Context} context
 * @param {ResponsePurpose} [purpose]
 */
export function renderResponse(response, context, purpose = "answer") {
  // The dice of a dry run differ from those that the command will roll.
  const hasRolls = purpose === "preview" && response.story.lines?.some((line) => line.rolls?.length);
  return createElement(
    "div.stack.answer",
    { "data-purpose": purpose },
    purpose === "preview" &&
      createElement("p.caption", {}, getViewText(context, hasRolls ? "Form.PreviewOfDice" : "Form.Preview")),
    renderEventSummary(response.story, "answer", context),
    renderWidgets(response.widgets, { context, path: "answer" }),
    purpose === "answer" && response.warnings.map((warning) => createElement("p.warning", {}, warning)),
  );
}
