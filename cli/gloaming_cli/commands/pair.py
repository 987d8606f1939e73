"""`gloam pair`."""

import sys
from contextlib import closing
from datetime import datetime
from typing import Annotated

import typer
from msgspec import Struct

from gloaming.client.daemon_control import find_running_daemon
from gloaming.engine import limits
from gloaming.engine.values import format_count, format_list
from gloaming.engine.widgets import Grid
from gloaming.errors import CommandRefusedError, ErrorCode, UsageError
from gloaming.server.listen_config import LOOPBACK
from gloaming.storage.locks import poll_lock_owner
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.ports import Ports
from gloaming.storage.tokens import Role, TokenStore
from gloaming_cli.campaign_lookup import open_client, require_campaign
from gloaming_cli.framework.local_command import declare_command
from gloaming_cli.output.terminal import write_line, write_styled_lines, write_wrapped
from gloaming_cli.output.widgets import render_widget

_PASTE_STEPS = (
    "As a GM of that world, open Configure Settings > Gloaming > Pair.",
    "Paste the string below. It is shown only once.",
)

app = typer.Typer(add_completion=False)


@declare_command(app, "pair", "Set up", "pair")
def manage_tokens(
    add: Annotated[bool, typer.Option("--add", help="Pair a co-GM's browser too, and keep the other tokens.")] = False,
    board: Annotated[bool, typer.Option("--board", help="A link to the board page, as the GM.")] = False,
    table: Annotated[bool, typer.Option("--table", help="A link that only shows the table's view.")] = False,
    player: Annotated[str, typer.Option(metavar="WHO", help="A link and QR code that act for these PCs alone.")] = "",
    list_tokens: Annotated[bool, typer.Option("--list", help="List the tokens that work.")] = False,
    revoke: Annotated[str, typer.Option(metavar="ID", help="Stop a token from working.")] = "",
) -> None:
    """Print the string that pairs Foundry with this campaign, or a link to the board page.

    Pairing Foundry again without --add replaces all its tokens, and frees the campaign to join another world.
    """
    if sum(map(bool, (add, board, table, player, list_tokens, revoke))) > 1:
        raise UsageError("pair: give at most one of --add, --board, --table, --player, --list and --revoke.")
    paths = require_campaign()
    tokens = TokenStore(paths)
    if list_tokens:
        _print_tokens(tokens)
    elif revoke:
        paths.create_lock()  # Creates .gloam with its permissions and .gitignore.
        revoked_grant = tokens.revoke_token(revoke)
        find_running_daemon(paths)  # Each connection makes the daemon drop the clients of revoked tokens.
        write_line(f"Revoked the token of {revoked_grant.label}.")
    elif board or table:
        issued = _issue_token(paths, "gm", "GM at the board") if board else _issue_token(paths, "table", "Table view")
        _print_board_link(issued, "Open this in a browser.")
    elif player:
        _pair_player(paths, player)
    else:
        _pair_foundry(paths, keep_existing=add)


class _IssuedToken(Struct, frozen=True):
    """A new `token`, with the URL of the daemon that accepts it."""

    token: str
    daemon_url: str
    is_daemon_running: bool


def _issue_token(
    paths: CampaignPaths, role: Role, label: str, actor_ids: tuple[str, ...] = (), *, keep_existing: bool = False
) -> _IssuedToken:
    """Issue a token with `role` and `label` for `actor_ids`. Without `keep_existing`, it replaces Foundry's tokens."""
    daemon_url = _reserve_daemon_url(paths)
    token = TokenStore(paths).issue_token(role, label, actor_ids, keep_existing=keep_existing)
    # The connection also makes the daemon read the tokens, and drop the clients of replaced ones.
    return _IssuedToken(token, daemon_url, find_running_daemon(paths) is not None)


def _reserve_daemon_url(paths: CampaignPaths) -> str:
    """Return the running daemon's URL. With no daemon, store the port for the next one, and return its URL."""
    from gloaming.server.port_selection import save_ports, select_offline_port

    # The generator holds the campaign's lock until it is closed, so no daemon selects another port meanwhile.
    with closing(poll_lock_owner(paths)) as lock_owners:
        if address := next(lock_owners):
            return address.public or address.url
        port = select_offline_port(paths)
        if warning := save_ports(paths, Ports(port)):
            write_wrapped(warning, err=True)
    return f"ws://{LOOPBACK}:{port}"


def _pair_foundry(paths: CampaignPaths, *, keep_existing: bool) -> None:
    """Print a pairing string on standard output, for piping to the clipboard, and instructions on standard error."""
    existing_count = sum(grant.role == "foundry" for grant in TokenStore(paths).list_grants())
    is_additional = keep_existing and existing_count > 0
    label = "Foundry, added GM" if is_additional else "Foundry"
    issued = _issue_token(paths, "foundry", label, keep_existing=keep_existing)
    steps = [] if issued.is_daemon_running else ["Run `gloam start`, since the daemon is not running."]
    if is_additional:
        write_wrapped(
            "Added a Foundry token for another GM of the same world. The existing tokens still work.", err=True
        )
    else:
        if existing_count:
            write_wrapped(
                f"Replaced {format_count(existing_count, 'Foundry token')}, "
                "so every tab that was paired before is cut off. "
                "To add a GM and keep the others paired, use `gloam pair --add`.",
                err=True,
            )
        steps.append(
            "In Foundry, create a world with the Gloaming system, or open an existing world. "
            "Under Manage Modules, enable Gloaming if it is off."
        )
    for step_number, step in enumerate((*steps, *_PASTE_STEPS), 1):
        write_wrapped(step, f"{step_number}. ", err=True)
    write_line(f"{issued.daemon_url}/?token={issued.token}")


def format_board_link(url: str, token: str) -> str:
    """Return the board page's link for the daemon at `url`. `token` is in the fragment, which a browser never sends."""
    return f"{url.replace('ws', 'http', 1)}/#token={token}"


def _print_board_link(issued: _IssuedToken, instruction: str) -> str:
    """Print `instruction` on standard error and the link on standard output. Return the link."""
    start_advice = "" if issued.is_daemon_running else " Start the daemon with `gloam start`."
    write_line(f"{instruction} It is shown only once.{start_advice}", err=True)
    link = format_board_link(issued.daemon_url, issued.token)
    write_line(link)
    return link


def _pair_player(paths: CampaignPaths, who: str) -> None:
    """Print a board link and a QR code that act for the PCs that `who` selects."""
    import segno

    with open_client() as client:
        actor_ids_by_name = client.send_command({"type": "get", "who": f"{who},not:npcs", "field": "id"}).value
    if not actor_ids_by_name:
        raise CommandRefusedError(ErrorCode.SELECTOR, f"{who!r} selects no PC. A player's link acts only for PCs.")
    names = format_list(list(actor_ids_by_name), max_count=3)[: limits.NAME_LENGTH]
    issued = _issue_token(paths, "player", names, tuple(actor_ids_by_name.values()))
    link = _print_board_link(issued, f"Give this to whoever plays {names}.")
    segno.make(link).terminal(sys.stderr, compact=True)
    if not link.startswith("https"):
        write_line("It works only on this machine until the daemon is started with --host and --cert.", err=True)


def _print_tokens(tokens: TokenStore) -> None:
    """Print a table of the valid grants in `tokens`."""
    rows = tuple(
        (grant.id, grant.role, f"{datetime.fromtimestamp(grant.created):%Y-%m-%d %H:%M}", grant.label)
        for grant in tokens.list_grants()
    )
    write_styled_lines(
        render_widget(Grid(("Id", "Role", "Made", "For"), rows)) if rows else ["No tokens have been made."]
    )
