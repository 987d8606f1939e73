// Generated from schemas/wire.json by `npm run generate-types`. Do not edit.

/**
 * A frame of Gloaming's protocol.
 */
export type WireFrame =
  Request | Hello | Welcome | Progress | Done | Refused | Subscribe | Expand | Expanded | Stop | Snapshot | Update;

/**
 * A command. A repeat of its id gets the first response, and changes nothing more.
 */
export interface Request {
  type: "request";
  /**
   * The verb as `type`, and its arguments by name.
   */
  command: {
    [k: string]: unknown;
  };
  /**
   * A note for the log, which only the GM sees.
   *
   * @default ""
   */
  note?: string;
  /**
   * Override a rule. The log says so.
   *
   * @default false
   */
  force?: boolean;
  /**
   * The faces of physical dice.
   *
   * @default null
   */
  dice?: number[] | null;
  /**
   * Say what would happen, and change nothing.
   *
   * @default false
   */
  dry_run?: boolean;
  /**
   * Any text that this sender has not used.
   */
  id: string;
  /**
   * Whether to send `progress` frames during a long correction.
   *
   * @default false
   */
  progress?: boolean;
}
/**
 * A client's first frame.
 */
export interface Hello {
  type: "hello";
  protocol: number;
  token: string;
}
/**
 * The response to a valid hello.
 */
export interface Welcome {
  type: "welcome";
  protocol: number;
  /**
   * The game that the campaign plays.
   */
  rules: string;
  title: string;
  /**
   * Whether the token acts as the GM.
   */
  gm: boolean;
  /**
   * Whether it may have the GM's view.
   */
  secrets: boolean;
  /**
   * The ids of the actors that a player's token acts for.
   */
  owns: string[];
}
/**
 * How far a request with `progress` has come. Its response follows.
 */
export interface Progress {
  type: "progress";
  id: string;
  description: string;
  done: number;
  total: number;
}
/**
 * A command was applied atomically, or a query was answered.
 */
export interface Done {
  type: "done";
  id: string;
  /**
   * Its number in the journal. Null if nothing was stored.
   *
   * @default null
   */
  entry?: number | null;
  /**
   * @default false
   */
  dry_run?: boolean;
  /**
   * What happened, as text.
   */
  story?: EventSummary;
  /**
   * What happened, as data.
   *
   * @default []
   */
  events?: (
    HeadlineEvent | ChangeEvent | StacksChangedEvent | MessageEvent | RollEvent | ActionPromptEvent | TriggerEvent
  )[];
  /**
   * A query's result, for display.
   *
   * @default []
   */
  widgets?: (Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group)[];
  /**
   * A query's result, for programs.
   *
   * @default null
   */
  value?: unknown;
  /**
   * Unresolved problems with the campaign's files, for the GM.
   *
   * @default []
   */
  warnings?: string[];
  /**
   * Whether the campaign is paired with Foundry, and no tab is there to show this.
   *
   * @default false
   */
  sync_later?: boolean;
}
/**
 * The events of one command as text: a headline, and a line for each subject.
 */
export interface EventSummary {
  /**
   * @default ""
   */
  headline?: string;
  /**
   * @default []
   */
  lines?: SummaryLine[];
  /**
   * @default []
   */
  actions?: Action[];
  /**
   * @default null
   */
  title?: string | null;
}
/**
 * The events of one subject. A line with no name is the headline of a later step of a script.
 */
export interface SummaryLine {
  name: string;
  parts: string[];
  /**
   * @default ""
   */
  subject?: string;
  /**
   * @default []
   */
  rolls?: RollResult[];
  /**
   * @default null
   */
  sentence?: string | null;
}
/**
 * Every die and every modifier, so that a player can see where the total came from.
 */
export interface RollResult {
  widget: "roll";
  title: string;
  /**
   * @default []
   */
  dice?: Die[];
  /**
   * @default []
   */
  modifiers?: Modifier[];
  /**
   * @default null
   */
  total?: number | null;
  /**
   * @default ""
   */
  against?: string;
  /**
   * @default ""
   */
  outcome?: string;
  /**
   * @default null
   */
  success?: boolean | null;
  /**
   * @default []
   */
  notes?: string[];
}
/**
 * One rolled die.
 */
export interface Die {
  sides: number | "F";
  face: number;
  /**
   * @default ""
   */
  label?: string;
  /**
   * @default 1
   */
  sign?: number;
}
/**
 * An amount that is added to a roll, with its source.
 */
export interface Modifier {
  source: string;
  amount: number;
}
/**
 * A button. It sends `verb` with `preset`, and with the user's values for the arguments in `ask`.
 */
export interface Action {
  widget: "action";
  label: string;
  verb: string;
  /**
   * @default {}
   */
  preset?: {
    [k: string]: unknown;
  };
  /**
   * @default []
   */
  ask?: string[];
  /**
   * @default {}
   */
  choices?: {
    [k: string]:
      | string[]
      | {
          [k: string]: string;
        };
  };
  /**
   * @default ""
   */
  actor?: string;
  /**
   * @default ""
   */
  disabled?: string;
  /**
   * @default "normal"
   */
  prominence?: "normal" | "primary" | "rare";
  /**
   * @default ""
   */
  detail?: string;
  /**
   * @default []
   */
  require?: string[];
  /**
   * @default []
   */
  show?: string[];
  /**
   * @default {}
   */
  labels?: {
    [k: string]: string;
  };
  /**
   * @default {}
   */
  prefixes?: {
    [k: string]: string;
  };
  /**
   * @default {}
   */
  targets?: {
    [k: string]: string;
  };
  /**
   * @default false
   */
  single?: boolean;
  /**
   * @default false
   */
  confirm?: boolean;
  /**
   * @default null
   */
  odds?: {
    [k: string]: unknown;
  } | null;
  /**
   * @default false
   */
  gm_only?: boolean;
}
/**
 * The headline of a command. It contains no name, so it reveals nothing that the following events do not.
 */
export interface HeadlineEvent {
  type: "announced";
  text: string;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A change of one field from `before` to `after`.
 */
export interface ChangeEvent {
  type: "changed";
  subject: string;
  name: string;
  field: string;
  before: boolean | number | string;
  after: boolean | number | string;
  rule: string;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A change of a condition's stack count.
 */
export interface StacksChangedEvent {
  type: "stacked";
  subject: string;
  name: string;
  field: string;
  before: boolean | number | string;
  after: boolean | number | string;
  rule: string;
  /**
   * @default false
   */
  secret?: boolean;
  /**
   * @default ""
   */
  label?: string;
}
/**
 * A message about the subject.
 */
export interface MessageEvent {
  type: "remarked";
  subject: string;
  name: string;
  text: string;
  rule: string;
  /**
   * @default false
   */
  secret?: boolean;
  /**
   * @default false
   */
  detail?: boolean;
}
/**
 * A roll. Players get `shown` instead of `roll` if that would reveal an NPC's numbers.
 */
export interface RollEvent {
  type: "rolled";
  subject: string;
  name: string;
  roll: RollResult;
  rule: string;
  /**
   * @default false
   */
  secret?: boolean;
  /**
   * @default null
   */
  shown?: RollResult | null;
}
/**
 * A follow-up action, shown as a button.
 */
export interface ActionPromptEvent {
  type: "prompted";
  action: Action;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A firing of `trigger` for the event `on`, at the game second `time`. Players never see one.
 */
export interface TriggerEvent {
  type: "triggered";
  trigger: string;
  on: string;
  time: number;
  /**
   * @default 0
   */
  event_count?: number;
  /**
   * @default ""
   */
  refusal?: string;
  /**
   * @default true
   */
  secret?: boolean;
}
/**
 * A line of plain text, with an optional label.
 */
export interface Text {
  widget: "text";
  text: string;
  /**
   * @default ""
   */
  label?: string;
  /**
   * @default null
   */
  action?: Action | null;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A meter. `field` is its name for `get` and `set`.
 */
export interface Gauge {
  widget: "meter";
  field: string;
  label: string;
  value: number;
  max: number;
}
/**
 * A row of boxes, `value` of them filled.
 */
export interface Boxes {
  widget: "boxes";
  field: string;
  label: string;
  value: number;
  max: number;
}
/**
 * A condition that an actor has.
 */
export interface Badge {
  widget: "condition";
  name: string;
  label: string;
  stacks: number;
  /**
   * @default ""
   */
  text?: string;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A timer. `due` is an absolute game time, so the view stays valid as the clock advances.
 */
export interface Countdown {
  widget: "countdown";
  label: string;
  due: number;
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * A card for an aspect, an offer or a rule. `tokens` is the number of counters on it, such as free invokes.
 */
export interface Card {
  widget: "card";
  title: string;
  /**
   * @default ""
   */
  text?: string;
  /**
   * @default []
   */
  tags?: string[];
  /**
   * @default 0
   */
  tokens?: number;
  /**
   * @default false
   */
  dimmed?: boolean;
  /**
   * @default []
   */
  actions?: Action[];
  /**
   * @default false
   */
  secret?: boolean;
}
/**
 * Rows under column headings.
 */
export interface Grid {
  widget: "table";
  columns: string[];
  rows: (string | Gauge | Boxes)[][];
  /**
   * @default []
   */
  actions?: Action[];
}
/**
 * Outcomes with their probabilities, from 0 to 1, drawn as bars.
 */
export interface Chances {
  widget: "chances";
  label: string;
  rows: [string, number][];
  /**
   * @default []
   */
  headline?: [string, number][];
}
/**
 * Named series over a range of journal entries. Each point is an entry's number and the value after it.
 */
export interface Chart {
  widget: "chart";
  label: string;
  max: number;
  series: [string, [number, number][]][];
  /**
   * @default []
   */
  maximums?: number[];
}
/**
 * Widgets under a heading.
 */
export interface Group {
  widget: "group";
  label: string;
  widgets: (Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group)[];
}
/**
 * Nothing changed. `id` is empty if the frame had none that could be read.
 */
export interface Refused {
  type: "refused";
  id: string;
  code: string;
  message: string;
  /**
   * The id of the rule behind it, if any.
   *
   * @default ""
   */
  rule?: string;
}
/**
 * Ask for a snapshot, and then for an update after every change.
 */
export interface Subscribe {
  type: "subscribe";
  /**
   * Whose view. By default, the widest that the token allows.
   *
   * @default null
   */
  audience?: "gm" | "table" | null;
  /**
   * Whether a frame of the GM's view may have outlines in place of many NPCs.
   *
   * @default false
   */
  outlines?: boolean;
}
/**
 * Ask for the full views of actors that arrived as outlines. Later updates have them in full too.
 */
export interface Expand {
  type: "expand";
  /**
   * @maxItems 1000
   */
  ids: string[];
}
/**
 * The response to `expand`. It omits an actor that no longer exists.
 */
export interface Expanded {
  type: "expanded";
  actors: ActorView[];
}
/**
 * An actor as one audience sees it. For an NPC, players get only the name and the conditions.
 */
export interface ActorView {
  id: string;
  name: string;
  /**
   * @default false
   */
  npc?: boolean;
  /**
   * @default true
   */
  seen?: boolean;
  /**
   * @default []
   */
  groups?: string[];
  /**
   * @default []
   */
  meters?: (Gauge | Boxes)[];
  /**
   * @default []
   */
  conditions?: Badge[];
  /**
   * @default []
   */
  marks?: string[];
  /**
   * @default []
   */
  countdowns?: Countdown[];
  /**
   * @default {}
   */
  glance?: {
    [k: string]: string | Gauge | Boxes;
  };
  /**
   * @default []
   */
  offers?: Card[];
  /**
   * @default []
   */
  sheet?: (Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group)[];
  /**
   * @default 0
   */
  urgency?: number;
  /**
   * @default false
   */
  outline?: boolean;
}
/**
 * Ask the daemon to shut down. Only the CLI's token may.
 */
export interface Stop {
  type: "stop";
}
/**
 * Everything in view. It replaces whatever the client held.
 */
export interface Snapshot {
  type: "snapshot";
  audience: "gm" | "table";
  /**
   * The number of the latest entry.
   */
  entry: number;
  table: TableView;
  actors: ActorView[];
  /**
   * Each verb's arguments.
   */
  forms: {
    [k: string]: Form;
  };
  /**
   * The latest entries, oldest first.
   */
  log: EntryView[];
}
/**
 * The campaign-wide state as one audience sees it.
 */
export interface TableView {
  now: number;
  day: number;
  time: string;
  phase: string;
  scene: number;
  session: number;
  tracker: (Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group)[];
  panel: (Text | Gauge | Boxes | Badge | Countdown | Action | Card | Grid | Chances | Chart | RollResult | Group)[];
  conditions: {
    [k: string]: string;
  };
  choices: {
    [k: string]:
      | string[]
      | {
          [k: string]: string;
        };
  };
  /**
   * @default {}
   */
  steppers?: {
    [k: string]: Stepper;
  };
  /**
   * @default []
   */
  sheet_actions?: Action[];
  /**
   * @default []
   */
  allowed_verbs?: string[];
}
/**
 * The actions of a meter's − and + buttons. Each sends the first action that its user may, with `who` added.
 */
export interface Stepper {
  /**
   * @default []
   */
  decrease?: Action[];
  /**
   * @default []
   */
  increase?: Action[];
}
/**
 * The data that a client needs to prompt for a verb's arguments.
 */
export interface Form {
  verb: string;
  help: string;
  access: "anyone" | "gm" | "owner";
  arguments: Argument[];
  /**
   * @default []
   */
  gm_fields?: string[];
  /**
   * @default ""
   */
  label?: string;
  /**
   * @default ""
   */
  hint?: string;
  /**
   * @default false
   */
  query?: boolean;
}
/**
 * The name, type and constraints of one argument of a verb, or of one house rule.
 */
export interface Argument {
  name: string;
  kind: "choice" | "data" | "flag" | "number" | "text";
  /**
   * @default ""
   */
  help?: string;
  /**
   * @default false
   */
  required?: boolean;
  /**
   * @default null
   */
  default?: unknown;
  /**
   * @default false
   */
  many?: boolean;
  /**
   * @default []
   */
  choices?: unknown[];
  /**
   * @default null
   */
  min?: number | null;
  /**
   * @default null
   */
  max?: number | null;
  /**
   * @default false
   */
  duration?: boolean;
  /**
   * @default false
   */
  line?: boolean;
  control?: Control;
}
/**
 * The presentation of one argument in a form.
 */
export interface Control {
  /**
   * @default ""
   */
  label?: string;
  /**
   * @default ""
   */
  hint?: string;
  /**
   * @default ""
   */
  picker?: "" | "actor" | "actors" | "held_conditions";
  /**
   * @default {}
   */
  options?: {
    [k: string]: string;
  };
  /**
   * @default false
   */
  closed?: boolean;
  /**
   * @default false
   */
  folded?: boolean;
  /**
   * @default false
   */
  hidden?: boolean;
  /**
   * @default ""
   */
  other_flag?: string;
}
/**
 * A journal entry, as one audience may see it.
 */
export interface EntryView {
  number: number;
  /**
   * Real time, in seconds since 1970.
   */
  at: number;
  sender: string;
  verb: string;
  story: EventSummary;
  /**
   * @default ""
   */
  note?: string;
  /**
   * @default false
   */
  forced?: boolean;
  /**
   * @default false
   */
  undone?: boolean;
  /**
   * The entries that this one undid, redid or amended.
   *
   * @default []
   */
  corrects?: number[];
  /**
   * What was sent, to prefill `amend`. Never set in the public view.
   *
   * @default null
   */
  command?: {
    [k: string]: unknown;
  } | null;
  /**
   * Whether a correction has changed its `story` since it was published.
   *
   * @default false
   */
  corrected?: boolean;
  /**
   * Identifies the entry even after `gloam merge` has changed its number.
   *
   * @default ""
   */
  id?: string;
  /**
   * The audience's events. Only an update and `log --follow` set it.
   *
   * @default []
   */
  events?: (
    HeadlineEvent | ChangeEvent | StacksChangedEvent | MessageEvent | RollEvent | ActionPromptEvent | TriggerEvent
  )[];
}
/**
 * What changed in view since the last snapshot or update, as whole values.
 */
export interface Update {
  type: "update";
  audience: "gm" | "table";
  /**
   * The number of the latest entry.
   */
  entry: number;
  table: TableView;
  actors: ActorView[];
  /**
   * The ids of actors who left this view.
   */
  removed: string[];
  /**
   * New entries, and earlier ones that a correction changed.
   */
  log: EntryView[];
}
