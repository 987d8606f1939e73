/**
 * The self-check window. It runs each compatibility check in the user's Foundry, and shows a report that is safe to
 * share.
 */

import { openWindow } from "../foundry/application.js";
import { getModuleText } from "../foundry/i18n.js";
import { loadPairing } from "../foundry/settings.js";
/** @import { SyncController } from "../sync/controller.js" */
import { COMPATIBILITY_CHECKS } from "../self-check/checks.js";
import {
  CheckFailedError,
  CheckSkippedError,
  DOCUMENT_NAME,
  getVersions,
  listPrivateStrings,
  SelfCheckRun,
} from "../self-check/runner.js";
import { parsePairing } from "../sync/paired-connection.js";
import { createElement, createViewRoot } from "../views/dom.js";
import { renderButton } from "./controls.js";

/**
 * The run in progress. Concurrent runs would each restore the other's world time.
 * @type {Promise<{summary: string, report: string}> | null}
 */
let activeRun = null;

/** Render the button that opens the self-check window. */
export function renderSelfCheckButton(/** @type {SyncController} */ controller) {
  const title = getModuleText("SelfCheck.Title");
  return renderButton(title, () =>
    openWindow(
      { name: "self-check", title, width: 720 },
      (content) => void content.append(renderSelfCheck(controller)),
    ),
  );
}

function renderSelfCheck(/** @type {SyncController} */ controller) {
  const status = createElement("p", { role: "status" });
  const report = createElement("textarea", {
    readonly: true,
    hidden: true,
    rows: 20,
    "aria-label": getModuleText("SelfCheck.Report"),
  });

  async function startSelfCheck() {
    status.textContent = getModuleText("SelfCheck.Running");
    activeRun ??= runAllChecks(controller).finally(() => {
      activeRun = null;
    });
    const result = await activeRun;
    status.textContent = result.summary;
    Object.assign(report, { value: result.report, hidden: false });
    // A page served over plain HTTP has no clipboard API, so the report is selected for copying.
    report.select();
  }

  const buttonRow = createElement("div.buttons", {}, renderButton(getModuleText("SelfCheck.Run"), startSelfCheck));
  return createViewRoot(
    "frame",
    createElement("p.hint", {}, getModuleText("SelfCheck.Hint")),
    buttonRow,
    status,
    report,
  );
}

/** Run the checks in sequence. Return a one-line summary and the full report. */
async function runAllChecks(/** @type {SyncController} */ controller) {
  const counts = { Held: 0, Failed: 0, Untried: 0 };
  const lines = [];
  let isAllCleanedUp = true;
  for (const [name, check] of Object.entries({
    Daemon: () => checkDaemonConnection(controller),
    ...COMPATIBILITY_CHECKS,
  })) {
    const { error, isCleanedUp } = await SelfCheckRun.runCheck(check);
    const verdict = error === null ? "Held" : error instanceof CheckSkippedError ? "Untried" : "Failed";
    counts[verdict]++;
    isAllCleanedUp &&= isCleanedUp;
    const verdictText = getModuleText(`SelfCheck.${verdict}`);
    lines.push(`${verdictText}: ${getModuleText(`SelfCheck.Fact.${name}`)} ${describeError(error)}`.trim());
  }
  const totals = Object.fromEntries(Object.entries(counts).map(([verdict, count]) => [verdict, `${count}`]));
  const cleanupText = getModuleText(isAllCleanedUp ? "SelfCheck.Tidy" : "SelfCheck.Untidy", { name: DOCUMENT_NAME });
  const summary = `${getModuleText("SelfCheck.Summary", totals)} ${cleanupText}`;
  return {
    summary,
    report: [getModuleText("SelfCheck.Versions", getVersions()), "", ...lines, "", summary].join("\n"),
  };
}

function checkDaemonConnection(/** @type {SyncController} */ controller) {
  if (!controller.connection) throw new CheckSkippedError("Unpaired");
  if (!controller.hasDirectConnection) throw new CheckFailedError("NoDaemon");
}

/** Return the report's text for `error`, with the token and the world's private strings redacted. */
function describeError(/** @type {unknown} */ error) {
  if (error === null) return "";
  if (error instanceof CheckFailedError || error instanceof CheckSkippedError) {
    return getModuleText(`SelfCheck.Why.${error.message}`);
  }
  const secrets = [parsePairing(loadPairing())?.token ?? "", ...listPrivateStrings()].filter(Boolean);
  const longestFirst = secrets.toSorted((first, second) => second.length - first.length);
  return getModuleText("SelfCheck.Why.Threw", {
    error: longestFirst.reduce((message, secret) => message.replaceAll(secret, "…"), `${error}`),
  });
}
