/** Types that the views share. */

import type { Command, CommandOptions, DaemonResponse, HostContext, JsonObject } from "../client/local-types.js";
import type { Store } from "../client/store.js";
import type { ActorView, Argument, Done } from "../client/types.js";

/** What a response is shown as: the result of a command, the odds of a roll, or a dry run. */
export type ResponsePurpose = "answer" | "odds" | "preview";

/** Everything that a view depends on. */
export interface Context extends HostContext {
  /** The store of `state`, which dialogs and menus follow. */
  store: Store;
  /** Return the URL of the portrait of the character `actorId`, if the host has one. */
  getPortrait?(actorId: string): string | undefined;
  /**
   * Render `response`. Buttons and forms show responses, whose widgets contain further buttons, so they receive this
   * function through the context instead of importing response.js, which would be an import cycle.
   */
  renderResponse(response: Required<Done>, context: Context, purpose?: ResponsePurpose): HTMLElement;
}

/** The position of a widget in its view. */
export interface WidgetScope {
  context: Context;
  /** Identifies the widget's list within the view, for pagination state. */
  path: string;
  /** The owner of the meters in this scope. Without one, they are read-only. */
  subject?: ActorView | "table";
  /** Whether the view's own menu lists the rare actions, so that rows of buttons omit them. */
  hasMenu?: boolean;
}

export interface FormSettings {
  /** The dialog's title. By default, the action's label. */
  title?: string;
  /** The text of the submit button. By default, the action's label. */
  submitLabel?: string;
  /** The name before the title. By default, that of the action's actor. */
  subjectName?: string;
  /** The initial field values. */
  values?: JsonObject;
  /** Holds the form's values, so that a later form can restore them. */
  draft?: Map<string, boolean | string[]>;
  /** The initial values of the GM's options. */
  options?: CommandOptions;
  /** Whether the GM's options are unfolded. */
  showsOptions?: boolean;
  /** If false, the form requests no odds and no dry run. */
  preview?: boolean;
  /** Embeds the form's command in another command. */
  wrapCommand?(command: Command, options: CommandOptions): [Command, CommandOptions];
  /** Called with the response once the command is applied, or with null on a cancel. */
  onClose?(response: DaemonResponse | null): void;
  /** Called with a response that created no entry. */
  onUnapplied?(response: DaemonResponse): void;
}

/** One control of a form, with its current value. */
export interface Field {
  /** The control's `name`, which is unique within its form. */
  key: string;
  argument: Argument;
  label: string;
  hint: string;
  /** The value of a flag. */
  isChecked: boolean;
  /** The typed text, the picked choices, or the terms of a selector. */
  texts: string[];
  /** The text that was typed beside the choices. */
  otherText: string;
  /** Whether it is one of the GM's options instead of an argument of the verb. */
  isOption: boolean;
  isRequired: boolean;
  isFolded: boolean;
  isMultiple: boolean;
  /** The labels of the suggested values, by value. */
  choices: Map<string, string>;
  /** The valid targets if it is a selector. */
  actors: ActorView[] | null;
}
