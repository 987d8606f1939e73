"""Running scenarios, each in an in-memory campaign that is reverted afterwards."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from random import Random

from msgspec import Struct

from gloaming.campaign.campaign import Campaign, Commit
from gloaming.engine.events import TriggerEvent
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verbs.script import Step
from gloaming.errors import CommandRefusedError, ErrorCode, GloamingError
from gloaming.scenarios.dice import KEYWORD, ScenarioDice
from gloaming.scenarios.environment import ScenarioEnvironment
from gloaming.scenarios.parser import Scenario, Script, ScriptLine, parse_step
from gloaming.workspace.registry import get_campaign_verbs
from gloaming.workspace.transfer.commands import FILES_PRINCIPAL


class CheckResult(Struct, omit_defaults=True):
    """The result of one scenario, or one validation issue of a file. It passed if `failure` is empty."""

    file: str
    title: str
    line: int = 0
    failure: str = ""


def run_scenarios(script: Script, environment: ScenarioEnvironment | None = None) -> Iterator[CheckResult]:
    """Run each scenario of `script` and yield its result. A file with no `scenario` line is one scenario.

    `environment` supplies a campaign's settings and actors. Without one, `script` needs a `rules` line.
    """
    environment = environment or ScenarioEnvironment(None)
    whole_file = ScriptLine(script.name, 0, "")
    if not (script.scenarios or script.setup_lines):
        yield CheckResult(script.name, "", 0, "There is nothing to check in this file.")
        return
    with ExitStack() as stack:
        try:
            game, initial_commands = environment.build_initial_commands(script)
            base_campaign = Campaign(game, get_campaign_verbs(game), dice=Random(0))
            stack.enter_context(closing(base_campaign.journal))
            for envelope in initial_commands:
                base_campaign.execute_command(envelope, FILES_PRINCIPAL)
        except GloamingError as error:
            line = script.cast_line or script.rules_line or whole_file
            yield CheckResult(script.name, "", line.number, error.message)
            return
        base_campaign.journal.clear_entries()
        runner = _LineRunner(base_campaign, environment)
        setup_failure = runner.run_lines(script.setup_lines)
        for scenario in script.scenarios or [Scenario("", whole_file)]:
            with runner.discard_changes():
                failure = setup_failure or runner.run_lines(scenario.lines)
            if script.scenarios and not (failure or scenario.lines):
                failure = scenario.header_line, "There is nothing to check in this scenario."
            line, message = failure or (scenario.header_line, "")
            yield CheckResult(script.name, scenario.title, line.number, message)


class _LineRunner:
    """Runs a file's lines on the state and the journal of `base_campaign`, and records their rules in `environment`."""

    def __init__(self, base_campaign: Campaign, environment: ScenarioEnvironment) -> None:
        self._dice = ScenarioDice()
        self._campaign = self._create_campaign(base_campaign)
        self._fired_triggers = environment.fired_triggers
        self._exercised_rule_ids = environment.exercised_rule_ids.setdefault(base_campaign.game, set())
        #: Scenarios repeat many lines, and a step's location is not used here.
        self._steps_by_text: dict[str, Step | None] = {}

    def run_lines(self, lines: list[ScriptLine]) -> tuple[ScriptLine, str] | None:
        """Run `lines` until one fails. Return that line and the reason, or None."""
        for line in lines:
            try:
                self._run_line(line)
            except GloamingError as error:
                return line, error.message
        return None

    @contextmanager
    def discard_changes(self) -> Iterator[None]:
        """Revert the state, the journal and the dice after the block, so that set-up lines run only once."""
        commits: list[Commit] = []
        # A new Campaign has its own dice for dry runs.
        self._campaign = self._create_campaign(self._campaign)
        self._campaign.listeners.append(commits.append)
        with self._campaign.journal.discard_new_entries(), self._dice.discard_rolls():
            yield
        for commit in reversed(commits):
            self._campaign.state.restore_entities(commit.old)

    def _create_campaign(self, base: Campaign) -> Campaign:
        return Campaign(base.game, base.verbs, base.journal, self._dice, base.state)

    def _run_line(self, line: ScriptLine) -> None:
        if line.text.startswith(f"{KEYWORD} "):
            self._dice.queue_faces(line.text.removeprefix(KEYWORD))
            return
        if line.text not in self._steps_by_text:
            self._steps_by_text[line.text] = parse_step(self._campaign.game, line)
        if step := self._steps_by_text[line.text]:
            self._exercised_rule_ids |= _execute_step(self._campaign, step, self._fired_triggers)
            self._dice.validate_faces_used()


def _execute_step(campaign: Campaign, step: Step, fired_triggers: set[str]) -> set[str]:
    """Execute `step` in `campaign`, add to `fired_triggers`, and return the ids of the rules that it exercised."""
    try:
        result = campaign.execute_command(step.order, GM)
    except CommandRefusedError as error:
        if not step.refused:
            raise
        return {error.rule}
    if step.refused:
        raise CommandRefusedError(ErrorCode.UNMET, "This should be refused, and was not.")
    fired_triggers.update(
        event.trigger for event in result.play.events if type(event) is TriggerEvent and not event.refusal
    )
    return {getattr(event, "rule", "") for event in result.play.events}
