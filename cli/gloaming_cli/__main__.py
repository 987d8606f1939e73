"""The entry point of `gloam`."""

import gc
import sys

#: Imports and campaigns allocate many objects and almost no cycles, so cycle detection is a fifth of a short call.
GC_THRESHOLD = 200_000


def main() -> None:
    """Run the command in `sys.argv`. Ctrl+C exits with 130, even during the imports."""
    gc.set_threshold(GC_THRESHOLD)
    try:
        from gloaming_cli import app

        app.run_cli()
    except KeyboardInterrupt:
        print("Interrupted. A command happens whole or not at all, and `gloam log` shows which.", file=sys.stderr)
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
