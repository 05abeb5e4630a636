"""What people call the columns of each role."""

import re

from ..names import bracketed, words

# Matched against a name's words, without what stands in brackets.
NUMBER = r"( ?(id|no|nr|num|number|index|idx|name|code|serial|sn|serial (no|number)))?"
TOOL_WORD = (
    r"(cutting )?(tool|edge)|cutter|insert|drill( bit)?|end ?mill|mill|tap|reamer|bit|blade|wheel|punch|bearing"
    r"|specimen|werkzeug|wz|fräser|schneide|lager|outil|刀具?|轴承|工具|軸受"
)
_WEAR_UNIT = r"mm|um|μm|microns?"
_SETTING = (
    r"feed ?(rate)?|feed per (tooth|rev|revolution)|((axial|radial|cutting|cut) )?(depth|width)( of cut)?|[ar]?doc"
    r"|a ?[pe]|v ?[cf]|f ?[zn]|((cutting|spindle|shaft|motor|rotation|rotational) )?speed|(spindle )?rpm|tool rotation"
    r"|(work ?piece )?(material|hardness( mean)?)|((radial|axial|motor) )?load|coolant|cooling|lubrication"
    r"|clamp(ing)? pressure|(tool )?(diameter|coating)|drehzahl|vorschub|schnitt(tiefe|geschwindigkeit)|werkstoff"
    r"|(主轴)?转速|进给(量|速度)?|切削?(深|深度|速度)|回転数|送り(速度)?|切込み"
)
ROLE_NAMES = {  # an earlier role takes a column first
    "wear": (
        rf"(.* )?(vb ?(max|b|c)?|wear|flute ?\d+|\w*verschlei(ss|ß)\w*|usure|\w*(磨损|摩耗)\w*)"
        rf"( ?\d+| (max|mean|avg|width|land|value|level|{_WEAR_UNIT}))*"
    ),
    "rul": r"rul( \w+)?|(remaining|residual) (useful )?life|(time|cycles?|cuts) to failure|life left",
    "failed": r"(has )?failed",
    "label": (
        r"labels?|fault( (type|class|name))?|class|state|health|status|(tool|bearing) (condition|state)|故障(类型)?"
    ),
    "tool": rf"({TOOL_WORD})( ({TOOL_WORD}))?({NUMBER}|编号|号|番号|nummer)|serial( (no|number))?|sn",
    "unit": rf"(case|unit|engine|experiment|exp|test|trial|versuch){NUMBER}",
    "order": (
        rf"(within tool )?(cut|run|pass|cycle|order|hole|part|step|segment|schnitt){NUMBER}|(part|cut) count(er)?"
        r"|(走刀|切削|加工)?(次数|回数)"
    ),
    "date": r"date( ?time)?|time ?stamp|day|datum|recorded|日期|日付|日時",
    "start": r"(t |cut )?(start|begin|from)( time)?( s| sec)?",
    "end": r"(t |cut )?(end|stop|to)( time)?( s| sec)?",
    "clock": r"((cutting|machining|elapsed) )?time( s| min)?|minutes",
    "rate": r"((sample|sampling) )?rate( hz)?|fs( hz)?|sampling frequency",
    "settings": rf"({_SETTING})( (mm|min|rev|m|rpm|hp|n|kn|bar|hrc))*",
}
SETTING_UNITS = ("rpm", "1/min", "r/min", "mm/min", "m/min", "mm/rev", "mm/r", "mm/u", "mm/tooth", "mm/z", "hrc")

_HEALTHY = r"healthy|health|normal|good|ok|okay|io|new|fresh|sharp|unworn|intact|baseline|none|no (fault|wear)|gut|正常"
_FAULTY = (
    r"bad|nok|nio|fault\w*|defect\w*|damaged?|worn|dull|blunt|used|broken|break\w*|chip\w*|crack\w*|chatter|severe"
    r"|inner\w*|outer\w*|ball|roller|cage|ir|or|bpf[io]|imbalance|unbalance\w*|misalign\w*|loose\w*|missing"
    r"|schlecht|defekt|故障|内圈|外圈|滚动体"
)


def has_role(name: str, role: str) -> bool:
    if role == "settings" and set(bracketed(name)) & set(SETTING_UNITS):
        return True
    return bool(re.fullmatch(ROLE_NAMES[role], words(name)))


def without_unit(name: str) -> str:
    """One spelling for `VB`, `VB [mm]`, `vb_um` and `V B in mm`."""
    return re.sub(rf"( in)? ({_WEAR_UNIT})$", "", words(name)).replace(" ", "")


def is_healthy_class(name: str) -> bool:
    return name.strip() == "0" or bool(re.search(rf"\b({_HEALTHY})\b", _letters(name)))


def is_class(name: str) -> bool:
    """Whether it has a word for a tool's or a bearing's state."""
    return bool(re.search(rf"\b({_HEALTHY}|{_FAULTY})\b", _letters(name)))


def _letters(name: str) -> str:
    return re.sub(r"\d+", " ", words(name))
