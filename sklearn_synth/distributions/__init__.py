"""Distributions of (X, y) on plain arrays: no estimators, frames or input checks.

A distribution has one of two forms. `_classes.Classes` draws the class first, and X
from that class's density. `_mechanism.Mechanism` draws X first, and y from a function
of X. Categorical columns are held as the positions of their levels.
"""
