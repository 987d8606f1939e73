"""The dice of a scenario, whose faces a `trigger-dice` line can fix."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

from gloaming.engine.dice import normalize_face
from gloaming.errors import CommandRefusedError, ErrorCode, UsageError

KEYWORD = "trigger-dice"


class ScenarioDice(Random):
    """A seeded generator that first returns the faces which were queued for it."""

    def __init__(self) -> None:
        super().__init__(0)
        self._queued_faces: deque[int] = deque()
        #: The first queued face that its die did not have. A trigger would absorb an error that `choice` raised.
        self._invalid_face: int | None = None

    @contextmanager
    def discard_rolls(self) -> Iterator[None]:
        """Restore the generator and its queue after the block."""
        saved = self.getstate(), self._queued_faces.copy(), self._invalid_face
        try:
            yield
        finally:
            state, self._queued_faces, self._invalid_face = saved
            self.setstate(state)

    def queue_faces(self, text: str) -> None:
        """Queue the comma-separated faces in `text`. Raise UsageError if it is malformed."""
        try:
            self._queued_faces += [int(face) for face in text.split(",")]
        except ValueError:
            raise UsageError(f"`{KEYWORD}` takes whole numbers with commas between them, such as 3,1,4.") from None

    def choice(self, seq: Any) -> Any:
        """Return the next queued face, or if there is none a random item of `seq`."""
        if self._queued_faces:
            if (face := normalize_face(self._queued_faces.popleft(), seq)) in seq:
                return face
            self._invalid_face = face if self._invalid_face is None else self._invalid_face
        return super().choice(seq)

    def validate_faces_used(self) -> None:
        """Raise CommandRefusedError unless dice have shown all of the queued faces."""
        if self._invalid_face is not None:
            raise CommandRefusedError(ErrorCode.DICE, f"`{KEYWORD}` gave {self._invalid_face} to a die that lacks it.")
        if self._queued_faces:
            raise CommandRefusedError(ErrorCode.DICE, f"This rolled fewer dice than `{KEYWORD}` gave.")
