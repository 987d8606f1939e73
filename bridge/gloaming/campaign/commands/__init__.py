"""The commands that need the journal, on which the engine does not depend."""

from gloaming.campaign.commands.amend import Amend
from gloaming.campaign.commands.chart import ChartPools
from gloaming.campaign.commands.given import Given
from gloaming.campaign.commands.log import Log
from gloaming.campaign.commands.parse import Parse
from gloaming.campaign.commands.recap import Recap
from gloaming.campaign.commands.replay import Replay
from gloaming.campaign.commands.triggers import ListTriggers
from gloaming.campaign.commands.undo import Redo, Undo
from gloaming.campaign.commands.why import Why
from gloaming.engine.verb import Verb

HISTORY_VERBS: tuple[type[Verb], ...] = (
    Log,
    Why,
    Undo,
    Redo,
    Amend,
    Replay,
    Recap,
    ChartPools,
    Given,
    Parse,
    ListTriggers,
)
