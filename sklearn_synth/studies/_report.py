"""How a study's result shows itself."""

import html
from abc import ABC, abstractmethod

import pandas as pd


class Report(ABC):
    """A heading over a table, in a terminal and in a notebook."""

    @abstractmethod
    def _report(self) -> tuple[str, pd.DataFrame]:
        """Return the heading and the table."""

    def __repr__(self) -> str:
        heading, table = self._report()
        return f"{heading}\n{table.to_string(float_format=digits, na_rep='-')}"

    def _repr_html_(self) -> str:
        heading, table = self._report()
        body = table.to_html(float_format=digits, na_rep="-", escape=True, border=0)
        # The classes keep MathJax from typesetting a name with dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{html.escape(heading)}</p>{body}</div>"
        )


def digits(value: float) -> str:
    """Write a score with three decimals, or three digits if it is tiny or huge."""
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 1e6 else f"{value:.3g}"
