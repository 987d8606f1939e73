"""A temporary directory, the campaigns in it, and the processes that are stopped when a section ends."""

import subprocess
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from statistics import mean

from benchmarks.results import time_alternately, time_call
from benchmarks.wire_client import DaemonClient, parse_game_line
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets import load_game
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.workspace import open_workspace
from tests.support.processes import GloamRunner, wait_until
from tests.support.random_commands import list_setup_lines

SESSION_ENTRIES = 500
#: Enough for every spend that the benchmark makes.
LARGE_POOL_LINES = ("set ana aether.max 1000000 --force", "set ana aether 1000000 --force")


class BenchmarkEnvironment(ExitStack):
    """The options and resources of a run. Its exit stack is closed after each section."""

    def __init__(self, root, quick=False, every_verb=False):
        super().__init__()
        self.root = root
        self.quick = quick
        self.every_verb = every_verb
        self.default_runner = self.create_runner("shell")
        self._campaigns = {}

    def get_round_count(self, default_count):
        return 1 if self.quick else default_count

    def create_runner(self, name):
        """Return a `gloam` runner in the new directory `name`. Its environment lets Python cache bytecode."""
        return GloamRunner(self.root / name, self.root / "home")

    def get_campaign(self, actor_count, entry_count=0, game="hexenstein", name="shared"):
        """Return a runner for a campaign of two PCs and many NPCs. Calls with the same arguments share it."""
        key = f"{name}-{game}-{actor_count}-{entry_count}"
        if key not in self._campaigns:
            gloam = self.create_runner(key)
            gloam(f"init {game}")
            gloam.game = load_game(game)
            _populate_campaign(gloam, actor_count, entry_count)
            self._campaigns[key] = gloam
        return self._campaigns[key]

    def execute_lines(self, gloam, lines):
        """Execute `lines` in `gloam`'s campaign, which has no daemon. Return the number of the latest entry."""
        parse_line = cache(partial(parse_game_line, gloam.game))
        with _open_campaign(gloam) as campaign:
            for line in lines:
                campaign.execute_command(parse_line(line), GM)
                campaign.run_maintenance()
            return campaign.journal.latest_number

    def start_daemon(self, gloam):
        daemon = gloam.start_daemon()
        self.callback(stop_process, daemon.process)
        return daemon

    def connect_client(self, gloam):
        """Return a GM client of the daemon of `gloam`'s campaign, which is started if it is not running."""
        is_serving = gloam.daemons and gloam.daemons[-1].process.poll() is None
        return self.enter_context(
            closing(DaemonClient(gloam.daemons[-1] if is_serving else self.start_daemon(gloam), gloam.game))
        )

    def start_server(self, *arguments, **env):
        """Start the server `arguments`, which prints its address. Return its process and that address."""
        log = self.root / "address"
        with log.open("wb") as out:
            process = subprocess.Popen(arguments, stdout=out, cwd=self.root, env=self.default_runner.env | env)
        self.callback(stop_process, process)
        wait_until(lambda: log.read_text().endswith("\n") or process.poll() is not None)
        assert process.poll() is None, f"{arguments} did not start"
        return process, log.read_text().strip()

    def time_fresh_servers(self, *start_timers, rounds=40, batch_size=25):
        """Return the seconds of the timers that `start_timers` return, as the mean of several starts of their servers.

        The server that starts first can be 15% slower for as long as it runs, so the order alternates. This closes
        everything that the section has opened.
        """
        samples = {start_timer: [] for start_timer in start_timers}
        for index in range(self.get_round_count(8)):
            order = start_timers[:: -1 if index % 2 else 1]
            with self:
                timers = [start_timer() for start_timer in order]
                times = time_alternately(*timers, rounds=self.get_round_count(rounds), batch_size=batch_size)
            for start_timer, seconds in zip(order, times, strict=True):
                samples[start_timer].append(seconds)
        return list(map(mean, samples.values()))

    def start_request_timer(self, gloam, line):
        """Connect to the daemon of `gloam`'s campaign, and return a function that times the request `line`."""
        return partial(self.connect_client(gloam).time_request, line)

    def time_program(self, *arguments, cwd=None, **env):
        """Run the program `arguments`, which must succeed, and return the elapsed seconds."""

        def run_program():
            options = {"cwd": cwd or self.root, "env": self.default_runner.env | env, "timeout": 120}
            result = subprocess.run(arguments, input="", capture_output=True, text=True, **options)
            assert result.returncode == 0, f"{arguments[:4]}: {(result.stdout + result.stderr)[-600:]}"

        return time_call(run_program)


def stop_process(process):
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def _open_campaign(gloam):
    paths = CampaignPaths(gloam.root)
    with paths.create_lock(), open_workspace(paths) as workspace:
        # For the setup only. The timed code reopens the journal, with the product's durability.
        workspace.campaign.journal.file.connection.execute("PRAGMA synchronous = OFF")
        yield workspace.campaign


def _populate_campaign(gloam, actor_count, entry_count):
    game, npc_count = gloam.game, actor_count - 3
    lines = [*list_setup_lines(game.name), f"new Extra --like wolf --count {npc_count}"]
    with _open_campaign(gloam) as campaign:
        for line in (*lines, *(LARGE_POOL_LINES if game.name == "hexenstein" else ())):
            campaign.execute_command(parse_game_line(game, line), GM)
        commands = [parse_game_line(game, line).command for line in ("apply ana marked --custom", "clear ana marked")]
        for entry_index in range(entry_count):
            pair_index = entry_index // 2
            actor_name = "ana" if pair_index % 5 == 0 else f"Extra {2 + pair_index % (npc_count - 1)}"
            assert campaign.execute_command(
                CommandEnvelope(command=commands[entry_index % 2] | {"who": actor_name}), GM, f"past-{entry_index}"
            ).entry
            if entry_index % SESSION_ENTRIES == SESSION_ENTRIES // 2 + 1:
                campaign.execute_command(parse_game_line(game, "end session"), GM)
            campaign.run_maintenance()
