"""Draws a benchmark as an SVG bar chart."""

from html import escape

from measure import short

COLOURS = ["#1f6feb", "#8b949e", "#d29922", "#3fb950", "#a371f7"]
LEFT, LONGEST, BAR, GAP = 120, 440, 15, 12


def draw(times: dict[str, dict[str, float]], baseline: str) -> str:
    """For each workload, how many times as fast as the baseline each engine is."""
    speeds = {
        workload: {name: engines[baseline] / time for name, time in engines.items()}
        for workload, engines in times.items()
    }
    scale = LONGEST / max(speed for engines in speeds.values() for speed in engines.values())
    parts = [f'<text x="10" y="22" font-weight="bold">Render speed, {escape(baseline)} = 1</text>']
    top = 38
    for workload, engines in speeds.items():
        parts.append(f'<text x="10" y="{top + 12}">{escape(workload)}</text>')
        for name, speed in sorted(engines.items(), key=lambda engine: -engine[1]):
            width, colour = speed * scale, COLOURS[list(engines).index(name) % len(COLOURS)]
            size = f'width="{width:.1f}" height="{BAR - 2}"'
            parts.append(f'<rect x="{LEFT}" y="{top}" {size} fill="{colour}"/>')
            label = f"{short(speed)}× {escape(name)}"
            parts.append(f'<text x="{LEFT + width + 6:.1f}" y="{top + 11}">{label}</text>')
            top += BAR
        top += GAP
    size = f'width="{LEFT + LONGEST + 130}" height="{top}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
