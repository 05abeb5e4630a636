"""Signs that one physical tool goes by several names, and so stands on both sides of a split."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from ..columns import STANDARD_COLUMNS
from ..dataset import Dataset
from ..names import as_text, words
from ..wording import counted, some
from .finding import Finding

# A specimen's column is named with these words alone, and with at least one of the first two kinds.
THINGS = (
    "tool|cutter|insert|edge|drill|mill|endmill|reamer|tap|blade|wheel|punch|hob|broach|bearing|specimen"
    "|wz|werkzeug|schneide|fräser|fraeser|bohrer|outil|herramienta|utensile"
)
SERIALS = "serial|sn|s n|seriennummer|rfid|barcode"
FILLERS = "id|no|nr|num|number|nummer|name|code|tag|uid|instance|spindle|cutting|end|face|physical|test"
SPECIMEN_COLUMN = re.compile(f"(({FILLERS}) ?)*({THINGS}|{SERIALS})( ?({THINGS}|{SERIALS}|{FILLERS}))*")
SPECIMEN_VALUE = re.compile(rf"(?i)({THINGS}|serial|s/?n)[ _#-]*\d+")


def check(dataset: Dataset) -> Iterator[Finding]:
    yield from _groupings(dataset)
    yield from _like_names(dataset)


def _groupings(dataset: Dataset) -> Iterator[Finding]:
    table = dataset.table
    columns = dict(table.drop(columns=list(STANDARD_COLUMNS)).items())
    if dataset.features is not None:
        columns |= {name: column for name, column in dataset.features.items() if _named_for_specimens(name)}
    for name, column in columns.items():
        if not _named_for_specimens(name) and not _holds_specimens(column):
            continue
        pairs = pd.DataFrame({"specimen": as_text(column), "tool": table["tool"]}).drop_duplicates()
        pairs = pairs[pairs["specimen"] != ""]
        shared = pairs[pairs["specimen"].duplicated(keep=False)]
        # Edges 1 to 4 of each insert lie within the tools. Where they are part of the tools' names, they are declared.
        groups_tools = len(pairs) <= 1.5 * pairs["tool"].nunique()
        declared = all(f" {specimen} " in f" {tool} " for specimen, tool in pairs.to_numpy())
        if len(shared) and groups_tools and not declared:
            specimen = shared["specimen"].iloc[0]
            yield Finding(
                f'The column "{name}" looks like the name of a specimen, and groups the '
                f"{counted(table['tool'].nunique(), 'tool')} into {pairs['specimen'].nunique():,}: {specimen} is "
                f"{some(shared['tool'][shared['specimen'] == specimen], 4)}. If it names the physical tool, tested "
                f'tools are not unseen: set tool: "{name}" in the card. If it names a type of tool, rename it.',
                "warning",
            )


def _named_for_specimens(name: str) -> bool:
    return bool(SPECIMEN_COLUMN.fullmatch(words(str(name)).removesuffix(" column")))


def _holds_specimens(column: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(column):
        return False
    values = [value for value in as_text(column.head(5000)).unique() if value]
    return bool(values) and all(map(SPECIMEN_VALUE.fullmatch, values))


def _like_names(dataset: Dataset) -> Iterator[Finding]:
    table = dataset.table
    texts = [name for name in dataset.settings if not pd.api.types.is_numeric_dtype(table[name])]
    for column in ("tool", "label", *texts):
        spellings = defaultdict(list)
        for name in as_text(table[column]).unique():
            parts = re.findall(r"^-(?=\d)|\d+|[^\W\d_]", name.casefold())
            spellings[tuple(part.lstrip("0") for part in parts)].append(f'"{name}"')
        alike = [" and ".join(names[:3]) for parts, names in spellings.items() if parts and len(names) > 1]
        text = f"Nearly the same name under {column}: {some(alike)}. If they are the same, spell them alike"
        if alike and column == "tool":
            yield Finding(f"{text}, or one tool will be on both sides of a split.", "warning")
        elif alike:
            yield Finding(f"{text}.")
