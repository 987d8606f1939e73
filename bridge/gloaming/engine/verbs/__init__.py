"""The verbs that every game has."""

from gloaming.engine.verb import Verb
from gloaming.engine.verbs import answer, cast, condition, house, look, override, pool, script, time

COMMON_VERBS: tuple[type[Verb], ...] = (
    cast.New,
    cast.Rename,
    cast.Remove,
    cast.Regroup,
    look.Status,
    look.Show,
    look.Get,
    look.ListWho,
    look.Rules,
    override.Set,
    condition.Apply,
    condition.Clear,
    pool.Spend,
    pool.Refresh,
    time.Advance,
    time.Tick,
    time.ResetClock,
    time.Sunrise,
    time.Sunset,
    time.End,
    answer.Accept,
    answer.Decline,
    house.SetHouseRule,
    house.Configure,
    script.Expect,
    script.Run,
)
