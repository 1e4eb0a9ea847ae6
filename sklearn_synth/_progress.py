"""The progress bar of long computations."""

import sys

from tqdm import tqdm

_QUIET_SECONDS = 2


def progress_bar(title: str, total: int) -> tqdm:
    """Return a bar that shows in a terminal or a notebook, and stays out of logs."""
    # It is text, as tqdm's widget warns where ipywidgets is missing.
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_seen = in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())
    options = {"delay": _QUIET_SECONDS, "disable": not is_seen, "leave": False}
    return tqdm(total=total, desc=title, **options)
