"""What a single cell looks like."""

import re

BLANKS = (
    *("", "nan", "-nan", "na", "n/a", "n.a.", "null", "none", "-", "--", "–", "—"),
    *("#n/a", "#div/0!", "#value!", "#num!", "1.#qnan", "-1.#ind"),  # a failed formula in Excel; NaN in Windows' C
)
SPACERS = "[ '’\u00a0\u202f\u2009]"  # these only ever separate thousands
EXPONENT = r"(?:[eE][+-]?\d+)?"
EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 is a little over one, or over a thousand
TOTALS = r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average|avg|mittelwert):?"

_DOTTED_DATE = r"\d{1,4}\. ?\d{1,2}\. ?\d{1,4}$"
_LOOKS_NUMERIC = re.compile(rf"(?!{_DOTTED_DATE})[+−-]?(?:[.,]?\d(?:[\d.,]|{SPACERS})*{EXPONENT}|inf)", re.IGNORECASE)
_MONTH = r"(?:j[aä]n|feb|m[aä]r|mrz|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
LOOKS_LIKE_TIME = re.compile(
    r"\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}(?!\d)"  # 2024-01-29, 29.01.2024
    rf"|(?:[a-z]+,? )?\d{{1,2}}(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}[-/, ]*\d{{2,4}}"  # 29-Jan-2024
    rf"|(?:[a-z]+,? )?{_MONTH}[-/ ]\d{{1,2}}(?:st|nd|rd|th)?[-/, ]+\d{{2,4}}"  # Monday, January 29, 2024
    r"|(?:\d+ days?,? )?\d+:\d\d",  # 0:01:30
    re.IGNORECASE,
)


def looks_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS


def is_sample(cell: str) -> bool:
    return looks_numeric(cell) or cell.lower() == "nan"


def is_word(cell: str) -> bool:
    return not (looks_numeric(cell) or is_blank(cell))
