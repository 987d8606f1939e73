"""The signals that stop a daemon cleanly."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: The signal for a closed terminal. Windows also sends it for Ctrl+Break.
if sys.platform == "win32":
    HANGUP_SIGNAL = signal.SIGBREAK
else:
    HANGUP_SIGNAL = signal.SIGHUP


@contextmanager
def handle_stop_signals(request_stop: Callable[[], object]) -> Iterator[None]:
    """Call `request_stop` on SIGINT, SIGTERM or HANGUP_SIGNAL while the context is active.

    HANGUP_SIGNAL stays ignored if it already is, as under `nohup`. After its first delivery it is ignored for good:
    both the shell and the kernel send it when a terminal closes, and the second must not interrupt the final backup.
    """

    def handle_signal(signal_number: int, _frame: object) -> None:
        if signal_number == HANGUP_SIGNAL:
            signal.signal(HANGUP_SIGNAL, signal.SIG_IGN)
        request_stop()

    stop_signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(HANGUP_SIGNAL) != signal.SIG_IGN:
        stop_signals.append(HANGUP_SIGNAL)
    previous_handlers = {stop_signal: signal.signal(stop_signal, handle_signal) for stop_signal in stop_signals}
    try:
        yield
    finally:
        for stop_signal, previous_handler in previous_handlers.items():
            if signal.getsignal(stop_signal) is handle_signal:
                signal.signal(stop_signal, previous_handler)
