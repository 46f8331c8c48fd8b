"""Converts termination signals to KeyboardInterrupt, so that cleanup code removes temporary files."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # Windows has SIGBREAK and no SIGHUP.


@contextmanager
def handle_stop_signals() -> Iterator[None]:
    handled_signals: list[int] = []

    def raise_interrupt(*_: object) -> None:
        # A closing terminal sends two signals, and the second signal must not interrupt the cleanup.
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for name in STOP_SIGNALS:
        # Override only the default handler, so that an inherited SIG_IGN, as under nohup, is preserved.
        if (signal_number := getattr(signal, name, None)) and signal.getsignal(signal_number) == signal.SIG_DFL:
            with suppress(ValueError):  # Only the main thread can install a signal handler.
                signal.signal(signal_number, raise_interrupt)
                handled_signals.append(signal_number)
    try:
        yield
    finally:
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_DFL)
