"""What Python users call. The command line does the same through these functions."""

from .runs import dry_run, run, run_study, survey, workers

__all__ = ["dry_run", "run", "run_study", "survey", "workers"]
