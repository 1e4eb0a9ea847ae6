"""From hundreds of findings to a line for each column."""

import pandas as pd

from sklearn_synth.auditing._faults import ALL


def without_repeats(findings: pd.DataFrame) -> pd.DataFrame:
    """Leave out "(all)" for each fault that a single column shows as well."""
    is_all, fault = findings["column"] == ALL, findings["corruptor"]
    return findings[~(is_all & fault.isin(fault[~is_all]))]


def worst_by_column(findings: pd.DataFrame) -> pd.DataFrame:
    """Return each column's largest drop, and in ``crashes`` the faults that crash it.

    They are sorted by that drop. The index is still that of the findings.
    """
    crashed = findings["error"].notna()
    crashes: dict[object, dict[str, None]] = {}
    for finding in findings[crashed].itertuples():
        crashes.setdefault(finding.column, {})[finding.corruptor] = None
    worst = pd.concat([findings[~crashed], findings[crashed]]).drop_duplicates("column")
    return worst.assign(crashes=[list(crashes.get(c, ())) for c in worst["column"]])
