"""The system UI: home screen, status bar, dialogs and banners."""

from collections.abc import Callable, Iterable
from functools import partial

from simmux_daemon.demo.graphics.view import Box, Icon, Rect, Shape, View
from simmux_daemon.demo.model.app import DemoApp, Dialog
from simmux_daemon.demo.model.system import DEMO_APP, App
from simmux_daemon.demo.model.widgets import BRAND, TINTS, WHITE, Column, UiBuilder

BLACK = "#000000"


def _build_app_icon(ui: UiBuilder, rect: Rect, app: App) -> list[Shape]:
    if app.id == DEMO_APP:
        return ui.build_tile(rect, "logo", *BRAND)
    icon, tint = ("globe", 4) if app.system else ("star", app.uid % len(TINTS))
    return ui.build_tile(rect, icon, TINTS[tint])


def build_home_screen(ui: UiBuilder, apps: Iterable[App], launch: Callable[[App], None]) -> View:
    column = Column(20, ui.status_bar_height + (4 if ui.is_landscape else 40), ui.screen.width - 40)
    views = [
        ui.build_paragraph(column, "9:41", 64, WHITE, center=True, id="clock", gap=0),
        ui.build_paragraph(column, "A virtual phone, drawn by simmux", 16, "#d9d6ff", center=True, gap=36),
    ]
    column_count = int(column.width // 90)
    for n, app in enumerate(apps):
        row_index, column_index = divmod(n, column_count)
        cell = Rect(column.x + column.width / column_count * column_index, column.y + 104 * row_index, 88, 92)
        name = ui.build_text_line(Rect(cell.x, cell.y + 68, cell.width, 22), app.name, 12, WHITE, center=True)
        icon = _build_app_icon(ui, Rect(cell.x + 12, cell.y, 64, 64), app)
        views.append(View("button", cell, icon, [name], id=app.id, label=app.name, on_tap=partial(launch, app)))
    return View("group", ui.screen, [Box(ui.screen, "#17154a", 0, "#1f8a9e")], views, id="home-screen")


def build_other_app(ui: UiBuilder, app: App) -> View:
    """The demo runs no third-party code, so any other app shows only its name and the last link that it received."""
    column = Column(24, ui.screen.height * 0.25, ui.screen.width - 48)
    icon = _build_app_icon(ui, column.allocate_rect(76, 20).make_centered(76, 76), app)
    shapes = [Box(ui.screen, ui.theme.background), *icon]
    views = [
        ui.build_paragraph(column, app.name, 24, role="heading", center=True, id="title"),
        ui.build_paragraph(column, app.link or "The demo phone does not run real apps.", center=True, id="link-url"),
    ]
    return View("group", ui.screen, shapes, views, id="other-screen")


def build_status_bar(ui: UiBuilder, color: str) -> View:
    bar = Rect(0, 0, ui.screen.width, ui.status_bar_height)
    center_y = 14 if ui.is_landscape else 30
    clock, pill = Rect(34, center_y - 10, 44, 20), Rect(bar.width / 2 - 52, center_y - 15, 104, 30)
    if ui.is_landscape:
        pill = pill.inset(10, 5)
    shapes: list[Shape] = [
        Box(pill, BLACK, pill.height / 2),
        Box(Rect(pill.x + pill.width / 2 - 29, center_y - 4, 8, 8), "#3ddc84", 4),
        ui.build_glyphs(
            Rect(pill.x + 14, pill.y, pill.width - 14, pill.height), "DEMO", 13, WHITE, bold=True, center=True
        ),
        Icon("wifi", Rect(bar.right - 84, center_y - 10, 19, 19), color),
        Box(Rect(bar.right - 57, center_y - 6, 23, 12), color, 4),
        Box(Rect(bar.right - 33, center_y - 2, 2, 4), color, 1),
    ]
    shapes += [Box(Rect(bar.right - 110 + 5 * n, center_y + 2 - 2.5 * n, 3, 4 + 2.5 * n), color, 1) for n in range(4)]
    time = View("text", clock, [ui.build_glyphs(clock, "9:41", 16, color, bold=True)], label="9:41")
    return View("decor", bar, shapes, [time])


def build_home_indicator(ui: UiBuilder, color: str) -> Shape:
    return Box(Rect(0, ui.screen.bottom - 13, ui.screen.width, 5).make_centered(130, 5), color, 2.5)


def build_dialog_window(ui: UiBuilder, app: DemoApp, dialog: Dialog) -> View:
    column = Column(ui.screen.width / 2 - 140, ui.screen.center_y - 76, 280)
    top = column.y - 24
    views = [
        ui.build_paragraph(column, dialog.title, 20, role="heading", center=True, id="dialog-title", gap=6),
        ui.build_paragraph(column, dialog.message, 15, center=True, id="dialog-message", gap=20),
    ]
    row = column.allocate_rect(ui.control_height, 20)
    if dialog.on_confirm:
        views.append(ui.build_button(Rect(row.x, row.y, 135, row.height), "dialog-cancel", "Cancel", app.navigate_back))
        row = Rect(row.right - 135, row.y, 135, row.height)
    views.append(ui.build_button(row, "dialog-confirm", dialog.confirm, app.confirm_dialog, "primary"))
    card = Rect(column.x - 20, top, 320, column.y - top)
    shapes: list[Shape] = [Box(ui.screen, BLACK, opacity=0.45), Box(card, ui.theme.card, 26)]
    return View("dialog", card, shapes, views, id="dialog", label=dialog.title)


def build_banner(ui: UiBuilder, app: App, text: str) -> View:
    rect = Rect(0, ui.status_bar_height, ui.screen.width, 68).make_centered(min(ui.screen.width - 24, 420), 68)
    view = ui.build_row(rect, "notification", text, app.name, lambda badge: _build_app_icon(ui, badge, app))
    view.shapes.insert(0, Box(rect.inset(-1, -1), ui.theme.border, 17))
    return view
