/** The panel's command line, which previews a line while it is typed. The daemon parses it. */

/** @import { Command, CommandOptions, DaemonResponse } from "../client/local-types.js" */
/** @import { Context } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { recordOwnEntry } from "./feedback.js";
import { useState } from "./mount.js";
import { isLongCorrection } from "./outlook.js";
import { useQuery } from "./query.js";

const MAX_HISTORY_LENGTH = 100;

/** @type {string[]} The lines that this tab has sent, newest first. */
const sentLines = [];

/** Return the `parse` query for `line`, with or without its leading program name. */
function buildParseCommand(/** @type {string} */ line) {
  return { type: "parse", line: line.replace(/^\s*gloam\s+/, "") };
}

/**
 * Return the request in the `response` to a `parse` query, or null if the line was refused.
 * @returns {[Command, CommandOptions] | null}
 */
function readParsedRequest(/** @type {DaemonResponse | null} */ response) {
  if (response?.type !== "done") return null;
  const { command, ...options } = /** @type {{command: Command} & CommandOptions} */ (response.value);
  return [command, options];
}

/** Render the command line, under the preview of its text or the response to it. */
export function renderCommandLine(/** @type {Context} */ context) {
  const initialInput = { line: "", historyIndex: -1, isSubmitted: false, isSending: false };
  const [input, setInput = () => {}] = useState("command line", initialInput);
  const { line } = input;
  const parsing = useQuery("parse", line.trim() ? [buildParseCommand(line)] : null, context, { version: 0 });
  const [command, options] = readParsedRequest(parsing.response) ?? [];
  const isQuery = Boolean(command && context.state.forms[command.type]?.query);
  const [submitted, setSubmitted] = useState("command response", { version: -1, line: "", message: "" });
  const isSubmissionCurrent = submitted.line === line && submitted.version === context.state.version;
  const isPreviewSkipped =
    command && isLongCorrection(command, context.state) && !(options?.dry_run && isSubmissionCurrent);
  // A query can be slow, so it waits for Enter. It then stays open, and follows each update.
  const showsResponse =
    !input.isSending && !isPreviewSkipped && (isQuery ? input.isSubmitted : context.state.audience === "gm");
  const previewOptions = isQuery ? options : { ...options, dry_run: true };
  const preview = useQuery("line", command && showsResponse ? [command, previewOptions] : null, context);

  async function handleSubmit(/** @type {SubmitEvent} */ event) {
    event.preventDefault();
    event.stopPropagation();
    const field = /** @type {HTMLInputElement} */ (/** @type {Element} */ (event.target).querySelector("input"));
    const sentLine = field.value;
    if (input.isSending || !sentLine.trim()) return;
    setInput(Object.assign(input, { isSending: true }));
    if (sentLines[0] !== sentLine) sentLines.unshift(sentLine);
    sentLines.splice(MAX_HISTORY_LENGTH);
    const parseResponse = await context.sendCommand(buildParseCommand(sentLine));
    const request = readParsedRequest(parseResponse);
    const changesState = request && !request[1].dry_run && !context.state.forms[request[0].type]?.query;
    const response = changesState ? await context.sendCommand(...request) : parseResponse;
    // The user may have started the next line meanwhile.
    if (recordOwnEntry(response, context) && field.value.startsWith(sentLine)) {
      field.value = field.value.slice(sentLine.length);
    }
    const message = response.type === "refused" ? response.message : "";
    setSubmitted?.({ version: context.state.version, line: sentLine, message });
    setInput(
      Object.assign(input, {
        line: field.value,
        isSubmitted: field.value === sentLine,
        isSending: false,
        historyIndex: -1,
      }),
    );
  }

  function handleKey(/** @type {KeyboardEvent & {target: HTMLInputElement}} */ event) {
    const historyIndex = { ArrowUp: input.historyIndex + 1, ArrowDown: input.historyIndex - 1, Escape: -1 }[event.key];
    if (historyIndex === undefined || historyIndex < -1 || historyIndex >= sentLines.length) return;
    if (event.key === "Escape" && !event.target.value) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.value = sentLines[historyIndex] ?? "";
    setInput(Object.assign(input, { line: event.target.value, historyIndex, isSubmitted: false }));
  }

  function renderOutput() {
    if (isSubmissionCurrent && submitted.message)
      return createElement("p.refusal", { role: "alert" }, submitted.message);
    if (isPreviewSkipped) {
      return createElement("p.hint", {}, getViewText(context, input.isSending ? "Form.Sending" : "Panel.NoPreview"));
    }
    const response = command ? preview.response : parsing.response;
    if (response?.type === "refused") return createElement("p.hint", {}, response.message);
    return command && response && context.renderResponse(response, context, isQuery ? "answer" : "preview");
  }

  const output = renderOutput();
  const label = getViewText(context, "Panel.CommandLine");
  return createElement(
    "form.command-line",
    { "aria-label": label, onsubmit: handleSubmit },
    output && createElement("div.output", { tabindex: 0, "aria-busy": String(!preview.isCurrent) }, output),
    createElement("input", {
      "aria-label": label,
      placeholder: getViewText(context, "Panel.CommandHint"),
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: (event) => setInput(Object.assign(input, { line: event.target.value, isSubmitted: false })),
      onkeydown: handleKey,
    }),
  );
}
