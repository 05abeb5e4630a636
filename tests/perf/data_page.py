"""What the page of `bench check` costs: python tests/perf/data_page.py [DATASET ...]

By default, on 1,000 simulated recordings of 8 channels × 20,000 samples.
"""

import sys
import time

from benchmark.api import survey
from benchmark.data.checks.review import findings
from benchmark.data.checks.summary import first_values, summary


def main(names: list[str]) -> None:
    for name in names:
        dataset, surveys = survey(name)
        start = time.perf_counter()
        found = findings(dataset, surveys)
        checked = time.perf_counter()
        from benchmark.data_page.page import data_page  # its imports are part of the cost

        page = data_page(dataset, surveys, summary(dataset, surveys) | first_values(dataset), found)
        print(
            f"{name}: {len(dataset.table):,} recordings, checks {checked - start:.2f} s, "
            f"page {time.perf_counter() - checked:.2f} s and {len(page.encode()) / 1e6:.2f} MB"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["demo:tools=20:recordings=50:samples=20000:sensors=8"])
