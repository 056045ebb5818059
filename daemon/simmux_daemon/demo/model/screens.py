"""The layout of each of the demo app's screens."""

from collections.abc import Callable
from functools import partial

from simmux_daemon.demo.graphics.view import Box, Icon, Rect, Shape, View
from simmux_daemon.demo.model.app import ROWS, DemoApp, Dialog
from simmux_daemon.demo.model.widgets import BRAND, TINTS, WHITE, Action, Column, UiBuilder

_MENU = (
    ("list", "Long list", "Two hundred rows to scroll", "list"),
    ("notes", "Notes", "Type anything, in any script", "pencil"),
    ("pinch", "Pinch", "Zoom with two fingers", "zoom"),
    ("faults", "Layout faults", "Mistakes for the inspector to find", "warning"),
    ("secure", "Secure screen", "Streams as black on Android", "lock"),
    ("silent", "Silent change", "The tree changes, the pixels do not", "eye"),
    ("settings", "Settings", "Appearance, account and a crash", "sliders"),
)
_ROW_NOTES = ("Synced just now", "Shared with the team", "Waiting for review", "Edited yesterday", "Ready to ship")


def build_app_window(ui: UiBuilder, app: DemoApp) -> View:
    page = app.page
    title, build = _LAYOUTS[page.screen]
    margin = max(20, (ui.screen.width - 700) / 2)
    bar = [_build_navigation_bar(ui, app, title)] if title else []
    top = bar[0].rect.bottom if bar else ui.status_bar_height
    viewport = Rect(0, top, ui.screen.width, ui.screen.height - top)

    def build_views() -> list[View]:
        start = top - page.scroll.offset
        column = Column(margin, start + 8, ui.screen.width - 2 * margin)
        views = build(ui, app, column)
        page.scroll.limit = max(0, column.y - start + 16 - viewport.height)
        return views

    views = build_views()
    if page.scroll.offset > page.scroll.limit:  # After a rotation, or a change of text size.
        page.scroll.set_offset(page.scroll.limit)
        views = build_views()
    visible = [view for view in views if view.rect.intersect(viewport)]
    if page.scroll.limit:
        body = View("scroll", viewport, children=visible, id=f"{page.screen}-scroll", scroll=page.scroll)
    else:
        body = View("group", viewport, children=visible)
    screen = View("group", ui.screen, [Box(ui.screen, ui.theme.background)], [*bar, body], id=f"{page.screen}-screen")
    return View("decor", ui.screen, children=[screen], on_tap=partial(app.set_focus, None))


def _build_navigation_bar(ui: UiBuilder, app: DemoApp, title: str) -> View:
    rect = Rect(0, ui.status_bar_height, ui.screen.width, 52)
    heading = ui.build_text_line(rect.inset(72), title, 18, ui.theme.text, bold=True, center=True, id="title")
    heading.role = "heading"
    bar = View("navbar", rect, children=[heading], label=title)
    if len(app.pages) > 1:
        area = Rect(14, rect.y + 1, 50, 50)
        arrow = Icon("back", area.inset(15, 15), ui.theme.accent)
        shapes: list[Shape] = [Box(area.inset(6, 6), ui.theme.card, 19), arrow]
        label = "Back" if ui.platform == "ios" else "Navigate up"
        bar.children.insert(0, View("button", area, shapes, id="back", label=label, on_tap=app.navigate_back))
    return bar


def _build_row(
    ui: UiBuilder, column: Column, id: str, label: str, note: str, icon: str, tint: int, gap: int = 8
) -> View:
    rect = column.allocate_rect(ui.control_height + 14, gap)
    return ui.build_row(rect, id, label, note, partial(ui.build_tile, icon=icon, color=TINTS[tint % len(TINTS)]))


def _build_button(ui: UiBuilder, column: Column, id: str, label: str, action: Action) -> View:
    return ui.build_button(column.allocate_rect(ui.control_height), id, label, action)


def _build_emblem(ui: UiBuilder, column: Column, icon: str, size: float = 76) -> View:
    rect = column.allocate_rect(size, 20).make_centered(size, size)
    return View("decor", rect, ui.build_tile(rect, icon, *BRAND))


def _build_field(ui: UiBuilder, app: DemoApp, rect: Rect, name: str, hint: str, icon: str) -> View:
    edited_at = app.edited_at if app.focus == name else None
    focus, is_secret = partial(app.set_focus, name), name == "password"
    return ui.build_field(rect, name, hint, icon, app.fields[name], focus, edited_at=edited_at, secret=is_secret)


def _build_sign_in(ui: UiBuilder, app: DemoApp, form: Column) -> list[View]:
    hero, height = form, ui.control_height
    if ui.is_landscape:
        form.width = form.width / 2 - 16
        hero = Column(form.x, form.y + 20, form.width)
        form.x += form.width + 32
    else:
        form.y += 36
    views = [
        _build_emblem(ui, hero, "logo"),
        ui.build_paragraph(hero, "Welcome", 32, role="heading", center=True, id="title", gap=2),
        ui.build_paragraph(hero, "A demo app. Any details will do.", center=True, id="subtitle", gap=28),
        _build_field(ui, app, form.allocate_rect(height), "email", "Email", "mail"),
        _build_field(ui, app, form.allocate_rect(height), "password", "Password", "lock"),
    ]
    submit, link = form.allocate_rect(height, 4), form.allocate_rect(50)
    forgot = Dialog("Nothing to reset", "This demo accepts any email and password.")
    views.append(ui.build_button(submit, "sign-in", "Sign in", app.sign_in, "primary", enabled=app.can_sign_in))
    views.append(ui.build_button(link, "forgot", "Forgot password?", partial(app.show_dialog, forgot), "plain"))
    form.y = max(form.y, ui.screen.bottom - app.page.scroll.offset - height - 48)
    return [*views, _build_button(ui, form, "guest", "Continue as guest", partial(app.sign_in_as, "Guest"))]


def _build_menu(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    card = column.allocate_rect(round(104 * ui.text_scale), 16)
    text_column = Column(card.x + 22, card.y + 22 * ui.text_scale, card.width - 110)
    shapes: list[Shape] = [
        Box(card, BRAND[0], 22, BRAND[1]),
        Box(Rect(card.right - 78, card.center_y - 28, 56, 56), WHITE, 28, opacity=0.2),
        Icon("person", Rect(card.right - 65, card.center_y - 15, 30, 30), WHITE),
    ]
    greeting, account = (text_column.allocate_rect(height * ui.text_scale, 0) for height in (24, 34))
    texts = [
        ui.build_text_line(greeting, "Signed in as", 14, "#e6e0ff", id="greeting"),
        ui.build_text_line(account, app.data.get("account", "Guest"), 22, WHITE, bold=True, id="account"),
    ]
    rows = [
        ui.add_link(_build_row(ui, column, f"open-{screen}", label, note, icon, tint), partial(app.push_screen, screen))
        for tint, (screen, label, note, icon) in enumerate(_MENU)
    ]
    return [View("group", card, shapes, texts), *rows]


def _build_list(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    def build_number_badge(row: int, rect: Rect) -> list[Shape]:
        number = ui.build_glyphs(rect, str(row), 15, WHITE, bold=True, center=True)
        return [Box(rect, TINTS[row % len(TINTS)], 20), number]

    views = []
    for row in range(1, ROWS + 1):
        if (rect := column.allocate_rect(ui.control_height + 12, 8)).intersect(ui.screen):
            note = _ROW_NOTES[row % len(_ROW_NOTES)]
            view = ui.build_row(rect, f"row-{row}", f"Row {row}", note, partial(build_number_badge, row))
            views.append(ui.add_link(view, partial(app.push_screen, "detail", row)))
    return views


def _build_detail(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    row = app.page.row
    cover, key = column.allocate_rect(110 if ui.is_landscape else 220, 20), f"favorite-{row}"
    art: list[Shape] = [
        Box(cover, TINTS[row % len(TINTS)], 24, TINTS[(row + 3) % len(TINTS)]),
        ui.build_glyphs(cover, str(row), 80, WHITE, bold=True, center=True),
    ]
    text = ui.build_paragraph(column, f"This is row {row} of {ROWS}.", 18, ui.theme.text, id="detail-text", gap=20)
    favorite = _build_row(ui, column, "favorite", "Favorite", "Kept across launches", "star", 2, gap=12)
    return [View("decor", cover, art), text, ui.add_switch(favorite, key in app.data, partial(app.toggle_option, key))]


def _build_notes(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    def clear_note() -> None:
        app.fields["note"] = app.data["note"] = ""

    return [
        _build_field(ui, app, column.allocate_rect(100 if ui.is_landscape else 220), "note", "Write a note", "pencil"),
        ui.build_paragraph(column, f"{len(app.fields['note'])} characters", 14, id="note-length"),
        _build_button(ui, column, "clear-note", "Clear", clear_note),
    ]


def _build_settings(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    dark_mode = _build_row(ui, column, "dark-mode", "Dark mode", "For the whole phone", "moon", 0)
    notifications = _build_row(ui, column, "notifications", "Notifications", "Kept across launches", "bell", 3)
    sync = _build_row(ui, column, "sync", "Sync now", "Writes a request to the log", "cloud", 1)
    sign_out = Dialog("Sign out?", "Your note stays on this phone.", "Confirm", app.sign_out)
    return [
        ui.add_switch(dark_mode, app.settings.is_dark, app.toggle_dark_mode),
        ui.add_switch(notifications, "notifications" in app.data, partial(app.toggle_option, "notifications")),
        ui.add_link(sync, partial(app.log_request, "POST", "/sync")),
        ui.build_paragraph(column, f"Text size {app.settings.text_scale:.0%}", 14, center=True, id="text-size", gap=20),
        _build_button(ui, column, "sign-out", "Sign out", partial(app.show_dialog, sign_out)),
        ui.build_button(column.allocate_rect(ui.control_height), "crash", "Crash the app", app.crash, "danger"),
    ]


def _build_pinch(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    caption = ui.build_paragraph(column, f"Zoom {app.zoom:.0%}", 18, ui.theme.text, center=True, id="zoom")
    area = column.allocate_rect(ui.screen.bottom - caption.rect.bottom - app.page.scroll.offset - 48)
    side = min(round(110 * app.zoom), area.width - 16, area.height - 16)
    shapes = [Box(area, ui.theme.card, 24), *ui.build_tile(area.make_centered(side, side), "logo", *BRAND)]
    return [caption, View("group", area, shapes, id="pinch-area", label="Pinch area", on_pinch=app.apply_zoom)]


def _build_faults(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    def build_button(rect: Rect, id: str, label: str) -> View:
        return ui.build_button(rect, id, label, partial(app.write_log, "warning", "Faults", f"Tapped {label}"))

    # In landscape the two halves are side by side, so that this screen never scrolls.
    if ui.is_landscape:
        column.width /= 2
    second = Column(column.x + column.width, column.y, column.width) if ui.is_landscape else column
    pair, parent, small = column.allocate_rect(72, 24), column.allocate_rect(76, 24), column.allocate_rect(24, 24)
    long_text, clipped, plain, edge = (second.allocate_rect(height, 24) for height in (24, 24, 52, 52))
    sentence = "This sentence is far too long for the space that it was given"
    dot = Rect(small.x, small.y, 24, 24)
    tiny = build_button(dot, "fault-small", "Tiny")
    tiny.shapes, tiny.children = ui.build_tile(dot, "star", TINTS[2]), []
    frame = Rect(parent.x, parent.y, 200, parent.height)
    overflowing = build_button(Rect(frame.x + 110, frame.y + 12, 170, 52), "fault-outside", "Spills out")
    return [
        build_button(Rect(pair.x, pair.y, 180, 52), "fault-overlap-a", "Under"),
        build_button(Rect(pair.x + 130, pair.y + 20, 180, 52), "fault-overlap-b", "Over"),
        View("group", frame, [Box(frame, ui.theme.border, 16)], [overflowing], id="fault-parent"),
        tiny,
        ui.build_text_line(long_text, sentence[:28] + "…", 16, ui.theme.text, id="fault-truncated"),
        ui.build_text_line(
            Rect(clipped.x, clipped.y, 140, clipped.height), sentence, 16, ui.theme.text, id="fault-clipped"
        ),
        build_button(Rect(plain.x, plain.y, 200, 52), "", "No identifier"),
        build_button(Rect(ui.screen.right - 130, edge.y, 200, 52), "fault-off-screen", "Off screen"),
    ]


def _build_notice(ui: UiBuilder, column: Column, icon: str, heading: str, text: str, id: str) -> list[View]:
    column.y += 0 if ui.is_landscape else 48
    return [
        _build_emblem(ui, column, icon, 48 if ui.is_landscape else 76),
        ui.build_paragraph(column, heading, 24, role="heading", center=True, gap=6),
        ui.build_paragraph(column, text, center=True, id=id, gap=24),
    ]


def _build_secure(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    return [
        *_build_notice(ui, column, "lock", "For your eyes only", f"Code {4200 + app.silent_count}", "secure-code"),
        _build_button(ui, column, "secure-next", "Next code", app.increment_silent_count),
    ]


def _build_silent(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    views = _build_notice(ui, column, "eye", "Nothing to see", "These buttons change only the accessibility tree.", "")
    count, status = column.allocate_rect(20, 0), column.allocate_rect(20)
    return [
        *views,
        View("text", count, id="silent-count", label=f"Count {app.silent_count}"),
        View("text", status, id="silent-status", label="Waiting" if ui.is_before(app.silent_done_at) else "Finished"),
        _build_button(ui, column, "silent-add", "Add one", app.increment_silent_count),
        _build_button(ui, column, "silent-later", "Finish shortly", app.schedule_silent_finish),
    ]


def _build_link(ui: UiBuilder, app: DemoApp, column: Column) -> list[View]:
    return _build_notice(ui, column, "globe", "Link received", app.installed.link or "None yet", "link-url")


_LAYOUTS: dict[str, tuple[str, Callable[[UiBuilder, DemoApp, Column], list[View]]]] = {
    "sign-in": ("", _build_sign_in),
    "menu": ("simmux Demo", _build_menu),
    "list": ("Long list", _build_list),
    "detail": ("Details", _build_detail),
    "notes": ("Notes", _build_notes),
    "settings": ("Settings", _build_settings),
    "pinch": ("Pinch", _build_pinch),
    "faults": ("Layout faults", _build_faults),
    "secure": ("Secure screen", _build_secure),
    "silent": ("Silent change", _build_silent),
    "link": ("Deep link", _build_link),
}
