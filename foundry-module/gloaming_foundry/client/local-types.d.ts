/** Client-side types, and names for parts of the generated wire types that the schema leaves anonymous. */

import type { FoundryFrame } from "./foundry-types.js";
import type {
  Action,
  ActorView,
  Boxes,
  Done,
  EntryView,
  Form,
  Gauge,
  Grid,
  Group,
  Refused,
  Request,
  Snapshot,
  TableView,
} from "./types.js";

export type JsonObject = Record<string, unknown>;
export type Command = JsonObject & { type: string };
export type Audience = Snapshot["audience"];
export type Widget = Group["widgets"][number];
export type Meter = Gauge | Boxes;
export type Cell = Grid["rows"][number][number];

/** An action from the daemon, or one that a view builds, which has no `widget` tag. */
export type ButtonAction = Omit<Action, "widget">;

/** The options that every command accepts in addition to its own fields. */
export type CommandOptions = Omit<Request, "type" | "id" | "command">;

type WithOptionalId<Frame> = Frame extends { id: string } ? Omit<Frame, "id"> & { id?: string } : never;

/** A Foundry frame that gets a response. The connection generates the `id` if it is omitted. */
export type FoundryRequest = WithOptionalId<FoundryFrame>;

/** The response to a request. The daemon encodes every field of `Done`, including those at their default. */
export type DaemonResponse = Required<Done> | Refused;

/** One audience's view of the campaign. */
export interface State {
  audience: Audience;
  /** Null until the first snapshot. */
  table: TableView | null;
  actors: Map<string, ActorView>;
  forms: Record<string, Form>;
  /** Oldest first. */
  log: EntryView[];
  /** The number of the latest journal entry. */
  entry: number;
  /** Increases with every snapshot and update. */
  version: number;
  /** Increases whenever earlier entries may have changed. */
  logVersion: number;
  /** Whether an update has revised earlier entries since the latest snapshot. */
  isLogRevised: boolean;
}

/** Returns the text for a full `key`, such as `GLOAMING.Views.Cancel`, with each `{name}` replaced from `data`. */
export type Translate = (key: string, data?: Record<string, string>) => string;

export interface ConnectionStatus {
  state: "connecting" | "open" | "lost" | "refused" | "closed";
  /** The error code if the daemon rejected the handshake, or "". */
  code: string;
  /** The localized description, with the fix. */
  text: string;
}

/** What a host, which is a Foundry tab or the board page, provides to the views. */
export interface HostContext {
  state: State;
  isGm: boolean;
  /** Return true if the user owns the character `actorId`. */
  ownsActor(actorId: string): boolean;
  /** Send `command` to the daemon. The promise never rejects. */
  sendCommand(command: Command, options?: CommandOptions): Promise<DaemonResponse>;
  /** Why no command can be sent now, with the fix, or "". */
  offlineReason: string;
  translate: Translate;
  /** Open the sheet of `actorId`. If it is defined, names in the panel are links. */
  openSheet?(actorId: string): void;
}
