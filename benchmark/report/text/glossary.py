"""What the words of a report mean. A column of figures carries its own meaning; these are the others."""

from collections.abc import Iterable

from .columns import Sheet

METRICS = {
    "rmse": "Root mean squared error: the typical size of an error, with large ones counting more. Lower is better.",
    "mae": "Mean absolute error: the average size of an error. Lower is better.",
    "r2": "The share of the variation that is explained. 1 is perfect, and below 0 is worse than a constant.",
    "accuracy": "The share of rows whose class is right.",
    "macro_f1": "How well each class is found without false alarms, averaged so that a rare class counts as much as a "
    "common one. From 0 to 1; higher is better.",
    "precision": "The share of a class's predictions that are right, averaged over the classes.",
    "recall": "The share of a class's rows that are found, averaged over the classes.",
    "kappa": "Agreement beyond chance, where 0 is chance and 1 is perfect.",
    "auroc": "How well the probabilities order the rows, where 0.5 is chance and 1 is perfect.",
    "severe_miss": "The share of rows in the most worn state that were called milder.",
    "coverage": "The share of rows whose true value lies in its prediction interval. It should be near 0.9.",
    "width": "The mean width of the prediction intervals. At equal coverage, narrower is better.",
    "phm_score": "The PHM 2008 penalty for each row. It punishes too much life more than too little, and "
    "is meant for lives of a few hundred cycles. Lower is better.",
    "alpha_lambda": "The share of rows whose predicted life is within 20% of the true life left.",
}
OF_PLUGIN = "A plugin's metric."
VERDICT = (
    "“Better” or “worse” where the 95% interval of the difference, on the same tools, leaves out 0. “Unclear” means "
    "that these tools cannot tell the two apart, and not that they are equal."
)
TERMS = {
    "tool": "The unit of evidence: one cutting tool, bearing or machine, with all its recordings.",
    "split": "The rule that divides the recordings into training and test rows. Each such division is a fold.",
    "baseline": "A method that reads no sensor. dummy is a constant guess. clock knows only how long the tool has cut, "
    "and the settings. Sensors are worth having where they beat both.",
    "leaky": "Training held something of the answer, such as part of a tested recording, or recordings of a tested "
    "tool that are not known to be earlier. Such a score says nothing about a new tool.",
}


def glossary_of(sheets: Iterable[Sheet]) -> dict[str, str]:
    """The general terms, then each meaning of a column that this report has, once."""
    titles: dict[str, dict[str, None]] = {}
    for sheet in sheets:
        for column in sheet.columns:
            if column.meaning:
                titles.setdefault(column.meaning, {})[column.title] = None
    return TERMS | {", ".join(named): meaning for meaning, named in titles.items()}
