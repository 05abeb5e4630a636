"""`bench check CARD`: what was read, and what is odd about it."""

from argparse import Namespace


def check_card(card: str, arguments: Namespace) -> int:
    """Findings are for the user to judge, so they do not change the exit status."""
    from ..api import survey
    from ..data.checks import findings
    from ..data.summary import summary

    dataset, surveys = survey(card, data_dir=arguments.data_dir, cache_dir=arguments.cache_dir, jobs=arguments.jobs)
    print(f"{dataset.name}{' (simulated)' if dataset.simulated else ''}")
    for heading, line in summary(dataset, surveys).items():
        print(f"  {heading:<12}{line}")
    found = [*dataset.notes, *findings(dataset, surveys)]
    print("\nFindings" if found else "\nNothing odd was found.")
    for sentence in found:
        print(f"  - {sentence}")
    return 0
