"""Ready-made statistics of the PHM Society's 2010 challenge data."""

from pathlib import Path

from benchmark import Dataset, register_dataset

from .github import Repository

REPOSITORY = Repository(
    "pioneer0413/milling_nasa_ames_etri", "5974b9f81f79ff589ed8c092a405455c62ba6a90", "datasets/phm2010"
)
FILES = {
    "feature_vector.csv": "e2f6650ead3f0bd63f2e547f6a50d9a079bd4bcae6acb4db5da433ae75a37012",
    "process_info.csv": "bd08571d323a633ece450119c24b76b6e210e42d8fa42fe5bb2704df1e165659",
}
CUT = ["case", "run"]
FLUTES = ["VB_flute_1", "VB_flute_2", "VB_flute_3"]  # µm


@register_dataset(
    "phm2010-features",
    tools="3 ball-nose cutters: c1, c4 and c6",
    conditions="1",
    tasks="wear, state, rul",
    unit="mm",
    licence="none stated; published for the challenge",
    citation="PHM Society (2010). 2010 PHM Society Conference Data Challenge. "
    "Features by https://github.com/pioneer0413/milling_nasa_ames_etri",
)
def phm2010_features(folder: Path) -> Dataset:
    """Milling: 63 ready-made statistics of each of the 945 cuts of phm2010, with the wear of the most worn flute."""
    import pandas as pd

    from benchmark import read_table

    statistics, labels = REPOSITORY.files(FILES, folder)
    read = read_table(statistics, CUT)
    # A sum grows with the recording's length, and otherwise repeats the mean.
    names = [name for name in read.names if "__" in name and not name.endswith("__sum")]
    cuts = read.numbers([*CUT, *names]).merge(read_table(labels, CUT).numbers([*CUT, *FLUTES]), on=CUT)
    table = pd.DataFrame(
        {
            "recording": [f"c_{case:.0f}_{run:03.0f}.csv" for case, run in cuts[CUT].to_numpy()],
            "tool": cuts["case"].map("c{:.0f}".format),
            "order": cuts["run"],
            "wear": (cuts[FLUTES].max(axis=1) / 1000).round(8),
        }
    )
    return Dataset.build(
        table,
        features=cuts[names],
        unit="mm",
        states=(0.1, 0.125),
        limit=0.15,
        source="phm2010",
        files=(statistics, labels),
    )
