"""The public client on a campaign directory, extended with access to the campaign's files."""

import json
import shutil
from contextlib import contextmanager, suppress
from random import Random

from gloaming import Client, CommandRefusedError
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from gloaming.rulesets import load_game
from gloaming.storage.paths import CampaignPaths
from gloaming.workspace.documents.validation_report import validate_files
from gloaming.workspace.sync.settings_toml import load_settings
from gloaming.workspace.transfer.collector import ImportCollector
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import fetch_import_target
from gloaming.workspace.workspace import create_campaign, open_workspace
from tests.support.campaign_harness import CampaignHarness
from tests.support.random_commands import generate_line, list_setup_lines


class OnDiskCampaign(CampaignHarness, Client):
    """The campaign in `root`, which is created first if `game` is given. Each command reopens it, as the CLI does."""

    def __init__(self, root, game=None):
        super().__init__(create_campaign(root, load_game(game)) if game else CampaignPaths(root), creates_backups=False)
        self.root = root

    @classmethod
    def create_with_actors(cls, root, game):
        """Create a campaign of `game` in `root`, with the actors that its random command sequences use."""
        campaign = cls(root, game)
        campaign.run_line(*list_setup_lines(game))
        return campaign

    @contextmanager
    def open_campaign(self):
        """Hold the lock and yield the `Campaign`."""
        with self.paths.create_lock(), open_workspace(self.paths) as workspace:
            yield workspace.campaign

    def send_envelope(self, *envelopes):
        """Execute `envelopes` in order, and return the last response. Raise the first error."""
        return [self.execute_envelope(envelope) for envelope in envelopes][-1]

    def run_line(self, *lines):
        """Execute `lines` in order, and return the last response. Raise the first error."""
        return self.send_envelope(*map(self.parse_line, lines))

    def get_warning_text(self):
        """Return the campaign's current warnings as one string."""
        return " ".join(self.run_line("who all").warnings)

    def count_entries(self):
        """Return the number of journal entries."""
        with self.open_campaign() as campaign:
            return campaign.journal.latest_number

    def run_random_commands(self, seed, steps):
        """Send `steps` random commands, ignoring refusals. `seed` determines the commands and their dice."""
        random = Random(seed)
        with self.open_campaign() as campaign:
            campaign.dice = random
            for _ in range(steps):
                with suppress(CommandRefusedError):
                    campaign.execute_command(self.parse_line(generate_line(self.game.name, random.choice)), GM)

    def get_document_path(self, name):
        """Return the path of the document `name`, which is `table` or the stem of an actor file."""
        return self.paths.table if name == "table" else self.paths.actors / f"{name}.json"

    def read_document(self, name):
        """Return the decoded JSON of the document `name`."""
        return json.loads(self.get_document_path(name).read_bytes())

    def write_document(self, name, data, /, **edits):
        """Write a copy of `data` as the document `name`. In `edits`, `a__b=1` sets that path and `...` deletes it."""
        data = json.loads(json.dumps(data))
        for path, value in edits.items():
            *parent_keys, key = path.split("__")
            container = data
            for parent_key in parent_keys:
                container = container[int(parent_key) if isinstance(container, list) else parent_key]
            if value is ...:
                del container[key]
            else:
                container[key] = value
        self.get_document_path(name).write_text(json.dumps(data, indent=2), encoding="utf-8")

    def edit_document(self, name, /, **edits):
        """Rewrite the document `name` with `edits`, each of which maps a path to its new value or to `...`."""
        self.write_document(name, self.read_document(name), **edits)

    def import_files(self, *paths, table=False, options=None, **envelope_options):
        """Import `paths` as `gloam import` does, with the ImportOptions `options`, or else `--table` if `table`."""
        target, _ = fetch_import_target(self.game, self.execute_envelope)
        collector = ImportCollector(target, options or ImportOptions(take_table=table))
        for file in collector.find_files(paths):
            collector.read_file(file)
        response = self.send_envelope(CommandEnvelope(command=collector.build_command(), **envelope_options))
        response.warnings.extend(collector.list_warnings())
        return response

    def import_text(self, text, name="cast.csv", **options):
        """Write `text` to the file `name` beside the campaign, and import it with `options`."""
        path = self.root.parent / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.import_files(path, **options)

    def export_actors(self, form="files"):
        """Return the value of an `export` command in `form`."""
        return self.send_envelope(CommandEnvelope(command={"type": "export", "form": form})).value

    def list_validation_issues(self):
        """Return the messages of the validation issues of each invalid file, by the file's name."""
        report = validate_files(self.paths, self.game, load_settings(self.paths.settings, self.game)[1])
        return {name: list(map(str, issues)) for name, issues in report.issues.items()}

    def create_empty_copy(self, root):
        """Return a new campaign in `root` with the same settings and no actors."""
        root.mkdir()
        shutil.copy(self.paths.settings, root)
        return OnDiskCampaign(root)

    def clone_campaign(self, root):
        """Return a copy of the campaign in `root` without .gloam, as `git clone` would make it."""
        shutil.copytree(self.root, root, ignore=shutil.ignore_patterns(".gloam"))
        return OnDiskCampaign(root)
