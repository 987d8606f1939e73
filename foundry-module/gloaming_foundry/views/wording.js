/** Rewords the daemon's messages for a view, which has fields and buttons instead of options and commands. */

/** @import { Context } from "./types.js" */
import { formatLabel, getViewText } from "./dom.js";

/** An option, with its placeholder if it has one. */
const OPTION_PATTERN = /(?<![\w-])--([a-z][a-z-]*)(?: [A-Z]+\b)?/g;
const QUOTED_PATTERN = /`([^`]*)`/g;
/** A selector that a picker built, as the daemon quotes it. */
const SELECTOR_PATTERN = /'(?:party|npcs|group:[^',]+|id:[\w-]+)(?:,[^']+)?'(?= selects)/g;
/** The leading words of a quoted command, up to its first option, placeholder or number. */
const COMMAND_WORDS_PATTERN = /^(?:gloam )?([a-z]+(?: [a-z]+\b)?)/;

/**
 * Return `message` with each option and quoted command replaced by its label. A sentence is dropped if it names one
 * that the view does not have, unless no other sentence remains.
 * @param {string} message
 * @param {Context} context
 * @param {Record<string, string>} [fieldLabels] The labels of the form's fields, by argument name.
 */
export function rewordMessage(message, context, fieldLabels = {}) {
  const verbs = Object.keys(context.state.forms);
  const sentences = message.split(/(?<=\.) /).map((sentence) => {
    let isAvailable = true;
    const text = sentence
      .replace(SELECTOR_PATTERN, () => getViewText(context, "Selection"))
      .replace(QUOTED_PATTERN, (_, quotedText) => {
        const words = COMMAND_WORDS_PATTERN.exec(quotedText)?.[1] ?? quotedText;
        const isVerb = verbs.some((verb) => `${words} `.startsWith(`${verb} `));
        isAvailable &&= isVerb || !quotedText.startsWith("gloam ");
        return `“${isVerb ? formatLabel(words) : words}”`;
      })
      .replace(OPTION_PATTERN, (_, option) => {
        const name = option.replaceAll("-", "_");
        isAvailable &&= name in fieldLabels;
        return `“${fieldLabels[name] ?? formatLabel(name)}”`;
      });
    return { text, isAvailable };
  });
  const availableSentences = sentences.filter(({ isAvailable }) => isAvailable);
  return (availableSentences.length ? availableSentences : sentences).map(({ text }) => text).join(" ");
}
