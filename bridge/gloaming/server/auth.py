"""Authentication of a connection by its token and origin."""

from secrets import compare_digest

from msgspec import Struct
from websockets import Headers

from gloaming.engine.execution.inputs import GM, Principal
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.tokens import Grant, TokenStore


class Credentials(Struct, frozen=True):
    """The result of a successful authentication."""

    principal: Principal
    #: None for the CLI.
    grant: Grant | None = None


def authenticate_token(token: str, headers: Headers, cli_token: str, tokens: TokenStore) -> Credentials:
    """Return the credentials of `token`, which is `cli_token` or one of `tokens`, for a handshake with `headers`.

    A Foundry token is accepted from any origin here. The gateway then checks it against its binding.

    Raises:
        CommandRefusedError: If `token` is unknown or revoked, or is not valid from the request's origin.
        StorageError: If the token file cannot be read.
    """
    origin = headers.get("Origin")
    if compare_digest(token.encode(), cli_token.encode()):
        if origin is not None:
            raise CommandRefusedError(
                ErrorCode.BAD_TOKEN, "The CLI's token does not work from a web page. Use `gloam pair`."
            )
        return Credentials(GM)
    grant = tokens.verify_token(token)
    if grant is None:
        raise CommandRefusedError(
            ErrorCode.BAD_TOKEN,
            "That token is not this campaign's, or was revoked or replaced by a later `gloam pair`. "
            "Get a new one with `gloam pair`, or with `gloam pair --add` to keep other Foundry tabs paired.",
        )
    if grant.role != "foundry" and origin is not None and origin.partition("://")[2] != headers.get("Host"):
        raise CommandRefusedError(ErrorCode.BAD_ORIGIN, "That token works only on the daemon's own board page.")
    is_gm = grant.role in ("foundry", "gm")
    return Credentials(Principal(f"token:{grant.id}", grant.label, gm=is_gm, secrets=is_gm, owns=grant.actors), grant)
