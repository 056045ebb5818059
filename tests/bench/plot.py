"""Lag against time, as an SVG that is legible on light and dark backgrounds."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 340, 64, 110, 48, 44
MIN_LAG, MAX_LAG = 0.03, 10.0
TEXT_COLOUR, COLOURS = "#7d8590", ("#e8710a", "#2f81f7")


def render_lag_plot(title, series, marker_label):
    """`series` maps a name to (seconds since the link narrowed, lag in seconds) pairs. The lag axis is logarithmic."""
    first, last = (pick(seconds for points in series.values() for seconds, _ in points) for pick in (min, max))

    def to_x(seconds):
        return round(LEFT + (seconds - first) / (last - first) * (WIDTH - LEFT - RIGHT), 1)

    def to_y(lag):
        fraction = math.log(min(max(lag, MIN_LAG), MAX_LAG) / MIN_LAG) / math.log(MAX_LAG / MIN_LAG)
        return round(HEIGHT - BOTTOM - fraction * (HEIGHT - TOP - BOTTOM), 1)

    def render_text(left, top, content, anchor="start", colour=TEXT_COLOUR):
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{colour}">{content}</text>'

    parts = [render_text(LEFT, 20, title), render_text(to_x(0) + 6, TOP + 14, marker_label)]
    for lag, label in [(0.03, "30 ms"), (0.1, "100 ms"), (0.3, "300 ms"), (1, "1 s"), (3, "3 s"), (10, "10 s")]:
        parts.append(f'<path d="M{LEFT} {to_y(lag)}H{WIDTH - RIGHT}" stroke="{TEXT_COLOUR}" opacity=".25"/>')
        parts.append(render_text(LEFT - 8, to_y(lag) + 4, label, "end"))
    parts += [
        render_text(to_x(seconds), HEIGHT - BOTTOM + 20, f"{seconds} s", "middle")
        for seconds in range(math.ceil(first), int(last) + 1)
    ]
    parts.append(f'<path d="M{to_x(0)} {TOP}V{HEIGHT - BOTTOM}" stroke="{TEXT_COLOUR}" stroke-dasharray="4 4"/>')
    for (name, points), colour in zip(series.items(), COLOURS, strict=True):
        line = " ".join(f"{to_x(seconds)},{to_y(lag)}" for seconds, lag in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(render_text(WIDTH - RIGHT + 8, to_y(points[-1][1]) + 4, name, colour=colour))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" style="font: 13px sans-serif">'
    return "\n".join([head, *parts, "</svg>", ""])
