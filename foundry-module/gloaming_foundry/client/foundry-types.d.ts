// Generated from schemas/foundry.json by `npm run generate-types`. Do not edit.

import type { Snapshot, Update } from "./types.js";

/**
 * A frame that only passes to or from a paired Foundry tab.
 */
export type FoundryFrame =
  | TabHello
  | TabRequest
  | SelectionChange
  | ClockReport
  | WorldSnapshot
  | ActorDelta
  | ActorEdit
  | SheetReport
  | SyncAcknowledgement
  | PublicSnapshotRequest
  | ProposalRequest
  | LinkRequest
  | ActorCreationRequest
  | PromptAnswer
  | Inspect
  | SyncStatus
  | WorldSnapshotRequest
  | Sync;

/**
 * With a Foundry token, a hello must describe its tab.
 */
export interface TabHello {
  type: "hello";
  protocol: number;
  token: string;
  /**
   * @default null
   */
  foundry?: ClientInfo | null;
}
/**
 * The world, user and versions of a tab.
 */
export interface ClientInfo {
  /**
   * The world's id.
   */
  world: string;
  user: User;
  /**
   * @default ["character"]
   */
  actor_types?: string[];
  /**
   * The version of the module that the tab runs.
   *
   * @default ""
   */
  version?: string;
  /**
   * The id of the world's game system.
   *
   * @default ""
   */
  system?: string;
  /**
   * The version of that system.
   *
   * @default ""
   */
  system_version?: string;
}
/**
 * A Foundry user, as Foundry's server identified them.
 */
export interface User {
  id: string;
  name: string;
  /**
   * @default false
   */
  gm?: boolean;
  /**
   * The actors that a player owns.
   *
   * Items: A Foundry actor's UUID.
   *
   * @default []
   */
  owns?: string[];
}
/**
 * A command, or a macro's line. With `user` it is relayed for them, and answered from the public view.
 */
export interface TabRequest {
  type: "ask";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  /**
   * @default null
   */
  order?: CommandEnvelope | null;
  /**
   * @default ""
   */
  line?: string;
  /**
   * @default null
   */
  user?: User | null;
  /**
   * The sender's own selected tokens.
   *
   * Items: A Foundry actor's UUID.
   *
   * @default []
   */
  selected?: string[];
  /**
   * The time on the daemon's clock after which it must not apply.
   *
   * @default null
   */
  expires_at?: number | null;
}
/**
 * A command with the options that every verb takes.
 */
export interface CommandEnvelope {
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
}
/**
 * The GM's selection changed.
 */
export interface SelectionChange {
  type: "select";
  /**
   * Items: A Foundry actor's UUID.
   */
  selected: string[];
}
/**
 * Foundry's world time, as an absolute value.
 */
export interface ClockReport {
  type: "clock";
  time: number;
  /**
   * The game time that was last written to the world.
   *
   * @default null
   */
  mark?: number | null;
  /**
   * Calendaria's sunrise and sunset today, in hours.
   *
   * @default null
   */
  sun?: [number, number] | null;
}
/**
 * The response to a `survey` frame: every actor, the time and the mirrored settings.
 */
export interface WorldSnapshot {
  type: "census";
  documents: ActorDocument[];
  clock: ClockReport;
  /**
   * What each mirrored world setting holds.
   *
   * @default {}
   */
  settings?: {
    [k: string]: unknown;
  };
  /**
   * The merge base of those settings.
   *
   * @default {}
   */
  written?: unknown;
  /**
   * The default of each.
   *
   * @default {}
   */
  defaults?: {
    [k: string]: unknown;
  };
}
/**
 * A world actor, or the actor of an unlinked token.
 */
export interface ActorDocument {
  /**
   * A Foundry actor's UUID.
   */
  uuid: string;
  name: string;
  /**
   * For a token's actor, the world actor that it starts from.
   *
   * @default ""
   */
  base?: string;
  /**
   * The UUID in its flag, which on a copy is the original's.
   *
   * @default ""
   */
  flagged?: string;
  /**
   * What it holds at each mirrored path.
   *
   * @default {}
   */
  values?: {
    [k: string]: unknown;
  };
  /**
   * The merge base: what it held at each path after the last write.
   *
   * @default {}
   */
  written?: unknown;
  /**
   * The signature in its flag. With null, `written` is trusted without a check.
   *
   * @default null
   */
  signature?: string | null;
  /**
   * Where the system stored another value than it was sent, the one sent.
   *
   * @default {}
   */
  requested?: unknown;
  /**
   * What it held at each path before anyone changed it.
   *
   * @default {}
   */
  defaults?: {
    [k: string]: unknown;
  };
}
/**
 * Actors were created, renamed or deleted.
 */
export interface ActorDelta {
  type: "report";
  user: User;
  /**
   * @default []
   */
  documents?: ActorDocument[];
  /**
   * Items: A Foundry actor's UUID.
   *
   * @default []
   */
  gone?: string[];
}
/**
 * Someone changed a mirrored value, a status icon or a name in Foundry. With no `uuid`, values are settings.
 */
export interface ActorEdit {
  type: "edit";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  user: User;
  /**
   * @default ""
   */
  uuid?: string;
  /**
   * @default {}
   */
  values?: {
    [k: string]: unknown;
  };
  /**
   * Each status that was turned on or off.
   *
   * @default {}
   */
  icons?: {
    [k: string]: boolean;
  };
  /**
   * The new name of the actor or its token.
   *
   * @default ""
   */
  name?: string;
}
/**
 * What is written on Foundryborne's sheets, in the shape of source data and with derived values.
 */
export interface SheetReport {
  type: "sheets";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  user: User;
  sheets: {
    [k: string]: {
      [k: string]: unknown;
    };
  };
}
/**
 * The tab has written all that it was sent, up to an entry. It must follow each sync, or the lease lapses.
 */
export interface SyncAcknowledgement {
  type: "synced";
  entry: number;
  /**
   * Why Foundry does not hold what it was sent, by UUID or setting.
   *
   * @default {}
   */
  problems?: {
    [k: string]: string;
  };
  /**
   * The UUIDs whose merge base has not been stored.
   *
   * @default []
   */
  unwritten?: string[];
  /**
   * By id, each macro that it started, or else why it refused to.
   *
   * @default {}
   */
  macros?: {
    [k: string]: string;
  };
}
/**
 * Request the public snapshot, for a client that has just joined.
 */
export interface PublicSnapshotRequest {
  type: "show-table";
  /**
   * Any text that this sender has not used.
   */
  id: string;
}
/**
 * Ask how each of these actors would be enrolled.
 */
export interface ProposalRequest {
  type: "propose";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  candidates: Candidate[];
}
/**
 * An actor that may be enrolled.
 */
export interface Candidate {
  /**
   * A Foundry actor's UUID.
   */
  uuid: string;
  name: string;
  /**
   * Whether a player owns it.
   */
  played: boolean;
  /**
   * The actor's source data.
   */
  data: {
    [k: string]: unknown;
  };
}
/**
 * Link an actor to a character, or to the one that a `new` command makes. With neither, unlink it.
 */
export interface LinkRequest {
  type: "enrol";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  /**
   * A Foundry actor's UUID.
   */
  uuid: string;
  /**
   * @default ""
   */
  character?: string;
  /**
   * @default null
   */
  order?: CommandEnvelope | null;
  /**
   * What the actor holds at each mirrored path.
   *
   * @default {}
   */
  values?: {
    [k: string]: unknown;
  };
}
/**
 * Ask for a Foundry actor for a character that has none.
 */
export interface ActorCreationRequest {
  type: "make-actor";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  character: string;
}
/**
 * The GM's answer to a question.
 */
export interface PromptAnswer {
  type: "choose";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  question: string;
  choice: string;
}
/**
 * Request the sync status. Any token with the GM's view may, and `value` is then a `SyncStatus`.
 */
export interface Inspect {
  type: "inspect";
  /**
   * Any text that this sender has not used.
   */
  id: string;
  /**
   * Also send the lease holder a sync, which it must acknowledge.
   *
   * @default false
   */
  probe?: boolean;
}
/**
 * The status of the sync with Foundry. Paired tabs are sent it whenever it changes.
 */
export interface SyncStatus {
  type: "standing";
  /**
   * Whether a Foundry token exists.
   */
  paired: boolean;
  /**
   * The server that the token is bound to. Empty until its first use.
   */
  origin: string;
  world: string;
  /**
   * The user of each paired tab. The first holds the lease.
   */
  tabs: string[];
  /**
   * Whether the tab that gets this frame holds it.
   */
  lease: boolean;
  /**
   * The mirrored paths of an actor's data.
   */
  paths: string[];
  /**
   * What is out of sync.
   */
  problems: string[];
  questions: Prompt[];
  /**
   * The module's version in each paired tab.
   *
   * @default []
   */
  versions?: string[];
  /**
   * The id of the game system in the lease holder's tab.
   *
   * @default ""
   */
  system?: string;
  /**
   * The system's version in each paired tab.
   *
   * @default []
   */
  system_versions?: string[];
  /**
   * The number of conflicts, of which `questions` may list only the first.
   *
   * @default 0
   */
  conflict_count?: number;
  /**
   * Set only in the answer to `inspect`.
   *
   * @default null
   */
  progress?: SyncProgress | null;
}
/**
 * A question for the GM. It blocks nothing.
 */
export interface Prompt {
  id: string;
  text: string;
  /**
   * Each answer's label, by name.
   */
  choices: {
    [k: string]: string;
  };
  /**
   * @default []
   */
  details?: string[];
}
/**
 * The lease holder's progress.
 */
export interface SyncProgress {
  latest_entry: number;
  acknowledged_entry: number;
  /**
   * Whether a survey or a sync is unacknowledged.
   */
  is_waiting: boolean;
  /**
   * The user whose tab last lost the lease by not responding, until they return.
   */
  stalled_user: string;
}
/**
 * Request a `census` frame from the lease holder, which reports edits of these paths and settings from then on.
 */
export interface WorldSnapshotRequest {
  type: "survey";
  paths: string[];
  settings: string[];
  /**
   * The daemon's clock, in seconds since 1970.
   *
   * @default 0
   */
  sent_at?: number;
}
/**
 * What the lease holder should write. With a snapshot, `actors` is every linked actor.
 */
export interface Sync {
  type: "sync";
  /**
   * The public view, to relay to the other clients.
   */
  view: Snapshot | Update;
  actors: DesiredActorState[];
  /**
   * The label of each status that follows a condition.
   */
  conditions: {
    [k: string]: string;
  };
  settings: {
    [k: string]: number;
  };
  messages: ChatCard[];
  /**
   * The world time to set, if any.
   */
  time: number | null;
  mark: number | null;
  /**
   * In Gloaming's own system, the attributes of the default token bars.
   */
  bars: string[];
  /**
   * The daemon's clock, in seconds since 1970.
   */
  sent_at: number;
  /**
   * When the lease lapses, on that clock, unless this has been acknowledged.
   */
  expires_at: number;
  /**
   * The runs that no `synced` has reported yet.
   */
  macros: MacroRun[];
}
/**
 * What one actor should hold, as absolute values.
 */
export interface DesiredActorState {
  uuid: string;
  /**
   * One JSON string. Empty for an actor that is no longer linked.
   *
   * @default ""
   */
  flag?: string;
  /**
   * @default {}
   */
  values?: {
    [k: string]: number;
  };
  /**
   * @default []
   */
  statuses?: string[];
  /**
   * Secret conditions, whose icons are neither added nor removed.
   *
   * @default []
   */
  spared?: string[];
  /**
   * The data to create it from, if it does not exist.
   *
   * @default null
   */
  create?: {
    [k: string]: unknown;
  } | null;
  /**
   * The character's name. Empty while it is a secret.
   *
   * @default ""
   */
  name?: string;
}
/**
 * A chat card. Its id follows from its entry, so that no two tabs can both post it.
 */
export interface ChatCard {
  id: string;
  alias: string;
  content: string;
  flag: string;
  /**
   * @default []
   */
  rolls?: {
    [k: string]: unknown;
  }[];
  /**
   * False if it is only to be corrected where it already is.
   *
   * @default false
   */
  post?: boolean;
  /**
   * The UUID of the actor that the card is about, if it is about one.
   *
   * @default ""
   */
  speaker?: string;
}
/**
 * A trigger's run of the macro `name`. A tab starts each `id` once, after the writes of its sync.
 */
export interface MacroRun {
  id: string;
  name: string;
}
