"""The light and dark themes: colours, fonts, icons and the application's style sheet."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

if TYPE_CHECKING:
    import numpy as np

DARK_PREFERENCE = "dark"


@dataclass(frozen=True)
class Theme:
    """A colour scheme. Every colour is a "#rrggbb" string."""

    window: str
    surface: str  # the background of panels and plots
    border: str
    text: str
    muted: str  # secondary text
    accent: str
    on_accent: str  # text on an accent background
    accent_tint: str  # the accent, faint enough to be a background for text
    warning: str
    warning_tint: str
    marker: str  # unselected points
    # The colour scales are safe for the common types of colour blindness.
    sequential: tuple[str, ...]
    diverging: tuple[str, ...]
    ordered: tuple[str, ...]
    categories: tuple[str, ...]  # from the palettes of Okabe and Ito, and of Tol; the last is for "other"


LIGHT = Theme(
    window="#f1f3f6",
    surface="#ffffff",
    border="#d9dee6",
    text="#1b2330",
    muted="#5d6879",
    accent="#2563eb",
    on_accent="#ffffff",
    accent_tint="#dde8fe",
    warning="#b4400c",
    warning_tint="#fdeee3",
    marker="#8793a6",
    sequential=("#e9f0fa", "#a9c8ee", "#5590db", "#2459b3", "#122f6b"),
    diverging=("#a8480a", "#eda866", "#eeeeec", "#6ea3e3", "#163f8f"),
    ordered=("#5b2a86", "#3b6fa8", "#21a187", "#8cc63f", "#e8b80c"),
    categories=(
        *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
        *("#56b4e9", "#8e6bbf", "#999933", "#aa4466", "#8a8f98"),
    ),
)
DARK = Theme(
    window="#14171c",
    surface="#1d2128",
    border="#343b47",
    text="#e4e8ef",
    muted="#9aa5b5",
    accent="#6ea3ff",
    on_accent="#0d1626",
    accent_tint="#263a5c",
    warning="#ffab70",
    warning_tint="#3d2a1d",
    marker="#76839a",
    sequential=("#28303f", "#27497f", "#3673c6", "#79aef5", "#d9e9ff"),
    diverging=("#ffc58f", "#b8661f", "#2f343d", "#3673c6", "#bcd8ff"),
    ordered=("#9a6fd0", "#4f8ad0", "#25b396", "#93d043", "#fde039"),
    categories=(
        *("#3f9fe0", "#f0803a", "#2cc49a", "#e29ac3", "#f2b632"),
        *("#9bd6f7", "#ab8fe0", "#bdbd55", "#d96a8f", "#8a8f98"),
    ),
)
GREYSCALE = Theme(  # for printed figures
    window="#f2f2f2",
    surface="#ffffff",
    border="#cccccc",
    text="#111111",
    muted="#444444",
    accent="#000000",
    on_accent="#ffffff",
    accent_tint="#dddddd",
    warning="#222222",
    warning_tint="#e4e4e4",
    marker="#999999",
    sequential=("#f0f0f0", "#181818"),
    diverging=("#fafafa", "#c8c8c8", "#181818"),  # monotonic, since only lightness can show the sign
    ordered=("#000000", "#cccccc"),
    categories=(
        *("#000000", "#707070", "#a4a4a4", "#404040", "#8c8c8c"),
        *("#585858", "#989898", "#282828", "#7c7c7c", "#c0c0c0"),
    ),
)

# Without explicit fallback families, Qt may choose Japanese glyph forms for Chinese text.
_CHINESE_FONT_FAMILIES = ["Noto Sans CJK TC", "Microsoft JhengHei", "PingFang TC"]
_ICON_DIRECTORY = files("embexplorer.resources") / "icons"
_STYLE_SHEET_TEMPLATE = """
#panel {{ background: {surface}; border: 1px solid {border}; border-radius: 8px; }}
#heading {{ font-weight: 600; }}
#muted {{ color: {muted}; }}
#error {{ background: {warning_tint}; border-radius: 6px; }}
#overlay {{ background: {surface}; }}
QSplitter::handle {{ background: transparent; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {border}; padding: 4px; }}
QPushButton {{ background: {surface}; border: 1px solid {border}; border-radius: 5px; padding: 4px 10px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:checked {{ background: {accent_tint}; }}
#primary {{ background: {accent}; color: {on_accent}; border-color: {accent}; font-weight: 600; }}
#primary:focus {{ border-color: {text}; }}
#primary:disabled {{ background: {border}; border-color: {border}; color: {muted}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 2px 0; color: {muted}; }}
QToolButton:hover {{ background: {window}; border-color: {border}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton:checked {{ background: {accent_tint}; color: {text}; }}
QToolButton::menu-indicator {{ image: none; }}
#chip {{ background: {accent_tint}; color: {text}; }}
#link {{ color: {accent}; }}
QLineEdit {{ background: {surface}; border: 1px solid {border}; border-radius: 5px; padding: 2px 4px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QAbstractSpinBox QLineEdit {{ border: none; padding: 0; }}
QTableView, QTextBrowser {{ background: {surface}; border: 1px solid transparent; }}
QTableView:focus, QTextBrowser:focus {{ border-color: {accent}; }}
QTableView {{ selection-background-color: {accent_tint}; selection-color: {text}; }}
QHeaderView::section {{ background: {surface}; color: {muted}; border: none;
    border-bottom: 1px solid {border}; padding: 1px 5px; }}
QProgressBar {{ background: {border}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 9px; }}
QScrollBar:horizontal {{ height: 9px; }}
QScrollBar::handle {{ background: {border}; border-radius: 4px; min-height: 24px; min-width: 24px; }}
QScrollBar::handle:vertical {{ min-width: 0; }}
QScrollBar::handle:horizontal {{ min-height: 0; }}
QScrollBar::handle:hover {{ background: {marker}; }}
QScrollBar::handle:disabled {{ background: transparent; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QAbstractScrollArea::corner {{ background: transparent; }}
QCheckBox::indicator {{ width: 0.75em; height: 0.75em; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {marker}; border-radius: 2px; background: {surface}; }}
QCheckBox::indicator:checked {{ border: 1px solid {accent}; border-radius: 2px; background: {accent};
    image: url("{tick_path}"); }}
QStatusBar::item {{ border: none; }}
"""

_active_theme = LIGHT


def get_theme() -> Theme:
    """Return the theme that painting code must use."""
    return _active_theme


def set_theme(theme: Theme) -> None:
    """Make `get_theme` return `theme`, without restyling any widget."""
    global _active_theme
    _active_theme = theme


def apply_theme(theme: Theme, scale: float = 1) -> None:
    """Activate `theme` and restyle the application.

    `scale` multiplies the font size, and therefore every length that is given in ems.
    """
    set_theme(theme)
    font = _create_application_font(scale)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyleSheet("")  # an active style sheet freezes the fonts and palettes of styled widgets
    QApplication.setStyle("Fusion")
    QApplication.setFont(font)
    QApplication.setPalette(_create_palette(theme))
    tick_path = str(_ICON_DIRECTORY / "tick.svg").replace("\\", "/")
    application.setStyleSheet(_STYLE_SHEET_TEMPLATE.format(**vars(theme), tick_path=tick_path))


def is_dark_preferred(preferences: QSettings) -> bool:
    """Return the user's stored choice, or else the operating system's colour scheme."""
    is_system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return bool(preferences.value(DARK_PREFERENCE, is_system_dark, bool))


def create_colour(name: str, opacity: float = 1) -> QColor:
    """Return the colour `name` with an `opacity` from 0 to 1."""
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour


def convert_category_colour(colour: str) -> str:
    """Return the active theme's counterpart of `colour`, if that is a category colour of a screen theme."""
    for screen_theme in (LIGHT, DARK):
        if colour in screen_theme.categories:
            return _active_theme.categories[screen_theme.categories.index(colour)]
    return colour


@cache
def create_colour_map(stops: tuple[str, ...]) -> "np.ndarray":
    """Return 256 opaque ARGB colours (uint32) interpolated between the evenly spaced `stops`."""
    import numpy as np  # the theme is applied before the launch imports numpy

    channels = np.array([QColor(stop).getRgb() for stop in stops]).T[:3]
    positions = np.linspace(0, len(stops) - 1, 256)
    red, green, blue = (
        np.interp(positions, range(len(stops)), channel).astype(np.uint32) for channel in channels
    )
    return 0xFF000000 | red << 16 | green << 8 | blue


def get_shade_colour(shade: float, is_signed: bool) -> QColor:
    """Return the colour of `shade`: from -1 to 1 on the diverging scale, or from 0 to 1 on the sequential."""
    colour_map = create_colour_map(_active_theme.diverging if is_signed else _active_theme.sequential)
    fraction = (shade + 1) / 2 if is_signed else shade
    return QColor(int(colour_map[round(255 * fraction)]))


def get_em_size(widget: QWidget) -> float:
    """Return the font size of `widget` in pixels, which is the unit of all custom painting."""
    return widget.fontInfo().pixelSize()


def load_icon(name: str) -> QIcon:
    """Return the bundled icon `name`.svg in the active theme's muted colour."""
    return _render_icon(name, _active_theme.muted)


def has_chinese_font() -> bool:
    """Return whether an installed font covers Traditional Chinese."""
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.TraditionalChinese))


def _create_application_font(scale: float) -> QFont:
    """Return the system font with Chinese fallback families, its size multiplied by `scale`."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    # Resolve aliases such as "Sans Serif", over which Qt would prefer the Chinese families.
    family = QFontInfo(font).family()
    if family == "DejaVu Sans" and QFontDatabase.hasFamily("Noto Sans"):
        family = "Noto Sans"  # narrower
    font.setFamilies([family, *_CHINESE_FONT_FAMILIES])
    min_point_size = 9 if family == "DejaVu Sans" else 9.5
    font.setPointSizeF(max(font.pointSizeF(), min_point_size) * scale)
    return font


def _create_palette(theme: Theme) -> QPalette:
    Role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.surface, (Role.Base, Role.Button, Role.ToolTipBase)),
        (theme.window, (Role.AlternateBase,)),
        (theme.text, (Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText)),
        (theme.muted, (Role.PlaceholderText,)),
        (theme.accent, (Role.Highlight, Role.Link, Role.Accent)),
        (theme.on_accent, (Role.HighlightedText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, create_colour(theme.muted, 0.6))
    return palette


@cache
def _render_icon(name: str, colour: str) -> QIcon:
    svg = (_ICON_DIRECTORY / f"{name}.svg").read_text(encoding="utf-8")
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg.replace("currentColor", colour).encode())).render(painter)
    return QIcon(pixmap)
