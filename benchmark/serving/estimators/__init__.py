"""Stand-ins that predict as other libraries' fitted estimators do, and that outlive those libraries' upgrades.

A scikit-learn model becomes plain arrays, read from its public attributes. A booster keeps its library's own format.
"""
