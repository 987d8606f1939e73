/** The module's additions to Foundry's types, and the v14 API that the v13 definitions lack. */

export {};

declare global {
  interface AssumeHookRan {
    ready: never;
  }

  interface SettingConfig {
    "gloaming.pairings": Record<string, string>;
    "gloaming.mark": string;
    "gloaming.written": string;
  }

  interface FlagConfig {
    Actor: { gloaming: { state: string } };
    ActiveEffect: { gloaming: { icon: string } };
    ChatMessage: { gloaming: { entry: string } };
  }

  var CALENDARIA: { api?: { getSunrise?(): number | null; getSunset?(): number | null } } | undefined;
}
