import { Hooks } from "./hooks.mjs";
import { settings } from "./settings.mjs";
import { createStrictProxy, throwUnmodelled } from "./strict.mjs";

const SECONDS_PER_DAY = 86400;
let previousTime;

/** The time of day only: years and months are not modelled. */
function timeToComponents(seconds) {
  const secondOfDay = ((seconds % SECONDS_PER_DAY) + SECONDS_PER_DAY) % SECONDS_PER_DAY;
  const clock = {
    hour: Math.floor(secondOfDay / 3600),
    minute: Math.floor(secondOfDay / 60) % 60,
    second: secondOfDay % 60,
  };
  return createStrictProxy("time components", clock);
}

function onChange(worldTime, options, userId) {
  const delta = worldTime - previousTime;
  previousTime = worldTime;
  Hooks.callAll("updateWorldTime", worldTime, delta, options, userId);
}

/** Register the `core.time` setting, which stores the world time. */
export function startTime() {
  settings.register("core", "time", { scope: "world", type: Number, default: 0, onChange });
  previousTime = time.worldTime;
}

export const time = createStrictProxy("game.time", {
  calendar: createStrictProxy("game.time.calendar", {
    days: createStrictProxy("calendar.days", { hoursPerDay: 24, minutesPerHour: 60, secondsPerMinute: 60 }),
    timeToComponents,
  }),

  get worldTime() {
    return settings.get("core", "time");
  },

  get components() {
    return timeToComponents(time.worldTime);
  },

  advance: (seconds, options) => time.set(time.worldTime + seconds, options),

  set(seconds, options) {
    if (!Number.isFinite(seconds)) throwUnmodelled("a time given as anything but seconds");
    return settings.set("core", "time", seconds, options);
  },
});
