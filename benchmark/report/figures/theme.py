"""The colours and letters of every figure."""

INK, MUTED, FAINT, GRID = "#1c2330", "#5c6675", "#8b94a1", "#e3e7ec"
# Okabe and Ito's colours, which readers with any colour vision can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
COLOURS = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, "#7b4f2c", "#6a3d9a", "#8f9a00", "#00767a"]
PALE = "#cfe3f0"

CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "#fff",
    "padding": 10,
    "view": {"stroke": None, "continuousWidth": 420, "continuousHeight": 260},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "offset": 12, "subtitleColor": MUTED},
    "axis": {
        "domainColor": FAINT,
        "gridColor": GRID,
        "labelColor": INK,
        "labelFontSize": 11,
        "labelLimit": 0,
        "tickColor": FAINT,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
    },
    "legend": {"labelFontSize": 11, "labelLimit": 0, "symbolLimit": 0, "titleColor": MUTED, "titleLimit": 0},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "labelPadding": 3},
    "mark": {"color": BLUE, "tooltip": True},
    "range": {"category": COLOURS, "heatmap": {"scheme": "blues"}},
}
