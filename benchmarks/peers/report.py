"""The table and the chart."""

import statistics
from dataclasses import dataclass

from .measure import Figures

Samples = dict[str, dict[str, list[float]]]  # by tool and measure, a value for each round
US, ACTION, MINI = "Fixwright", "claude-code-action", "mini-swe-agent"
UNITS = {
    "s": lambda value: f"{value:.2f} s",
    "ms": lambda value: f"{value * 1000:.1f} ms",
    "MB": lambda value: f"{value / 1e6:.0f} MB",
    "MiB": lambda value: f"{value / 2**20:.0f} MiB",
    "$": lambda value: f"${value:.3f}",
    "": lambda value: f"{value:,.0f}",
}


@dataclass(frozen=True)
class Row:
    title: str
    key: str
    unit: str
    target: float | None = None  # the most that the ratio to claude-code-action may be
    peers_key: str = ""


ROWS = [
    Row("Cold job", "cold", "s", 0.4),
    Row("Cold job, also installing a sandbox and checking", "cold with sandbox", "s", 0.5, "cold"),
    Row("Cold job with no bundle, installing from the lock", "cold from the lock", "s", None, "cold"),
    Row("Cold job, up to the first model request", "cold first request", "s"),
    Row("Downloaded", "bytes", "MB", 0.2),
    Row("First request, bytes", "first request", ""),
    Row("Modelled bill, 3 turns", "short bill", "$", 0.2),
    Row("Modelled bill, 30 turns", "long bill", "$", 0.5),
    Row("Peak memory", "memory", "MiB", 0.33),
    Row("Floor: importing the SDK", "sdk seconds", "s", None, "cold"),
    Row("Floor: importing the four libraries", "libraries seconds", "s", None, "cold"),
    Row("Floor: the SDK's memory", "sdk memory", "MiB", None, "memory"),
    Row("Floor: the four libraries' memory", "libraries memory", "MiB", None, "memory"),
    Row("Floor: theirs and that of git's own processes", "libraries and git memory", "MiB", None, "memory"),
    Row("Overhead per turn", "turn", "ms", 1),
    Row("Warm start to the first model request", "warm", "s"),
]
CHARTED = ("cold", "bytes", "short bill", "long bill", "memory", "turn")
COLOURS = {US: "#d9622b", ACTION: "#57606a", MINI: "#afb8c1"}


def _judged(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


def _middles(samples: Samples) -> dict[str, Figures]:
    """Medians, but the least of the byte counts, to which the machine's other traffic can only add."""
    return {
        name: {key: min(values) if key == "bytes" else statistics.median(values) for key, values in one.items()}
        for name, one in samples.items()
    }


def _cell(row: Row, middle: float, values: list[float]) -> str:
    spread = f" ({min(values):.2f} to {max(values):.2f})" if row.unit == "s" else ""
    return UNITS[row.unit](middle) + spread


def table(samples: Samples) -> str:
    figures = _middles(samples)
    ours = figures[US]
    lines = [["Measure", US, ACTION, MINI, f"÷ {ACTION}", f"÷ {MINI}", "Target"], ["---"] * 7]
    for row in (row for row in ROWS if row.key in ours):
        columns = [(US, row.key), *((peer, row.peers_key or row.key) for peer in (ACTION, MINI))]
        values = [figures[name][key] for name, key in columns]
        cells = [_cell(row, figures[name][key], samples[name][key]) for name, key in columns]
        ratios = [values[0] / value for value in values[1:]]
        worst, against = (max(ratios), " either") if row.key == "turn" else (ratios[0], "")
        target = _judged(f"{row.target}×{against}", worst <= row.target) if row.target else ""
        lines.append([row.title, *cells, *(f"{ratio:.2f}×" for ratio in ratios), target])
    over = ours["warm"] / ours["sdk seconds"]
    title = "Warm start ÷ a bare `import anthropic`"
    lines.append([title, f"{over:.2f}×", *[""] * 4, _judged("1.25×", over <= 1.25)])
    calls, installs = ours["comment calls"], ours["comment installs"]
    spent = f"{ours['comment']:.2f} s, {calls:.0f} API calls, {'an' if installs else 'no'} install"
    quiet = ours["comment"] < 0.3 and not calls + installs
    lines.append(["A comment that is no command, cold", spent, *[""] * 4, _judged("0.3 s", quiet)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def chart(samples: Samples) -> str:
    """A panel of three bars for each headline measure."""
    shapes, figures = [], _middles(samples)
    for at, row in enumerate(row for row in ROWS if row.key in CHARTED):
        x, y = 20 + at % 2 * 400, 32 + at // 2 * 104
        longest = max(figures[name][row.key] for name in COLOURS)
        shapes.append(f'<text x="{x}" y="{y}" font-size="14" font-weight="600">{row.title}</text>')
        for line, (name, colour) in enumerate(COLOURS.items()):
            value, top = figures[name][row.key], y + 11 + line * 22
            width = 185 * value / longest
            shapes += [
                f'<text x="{x}" y="{top + 12}">{name}</text>',
                f'<rect x="{x + 125}" y="{top}" width="{width:.1f}" height="16" rx="2" fill="{colour}"/>',
                f'<text x="{x + 131 + width:.1f}" y="{top + 12}">{UNITS[row.unit](value)}</text>',
            ]
    note = "Shorter is better. One machine, one scripted model, the same edits. Bills are modelled at list prices."
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" width="820" height="356" viewBox="0 0 820 356" role="img"',
            '  font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">',
            f"<title>{US} beside {ACTION} and {MINI}</title>",
            '<rect width="820" height="356" rx="8" fill="#fff"/>',
            *shapes,
            f'<text x="20" y="340" fill="#57606a">{note}</text>',
            "</svg>\n",
        ]
    )
