"""SVG elements, and the frame and colours that all pictures share."""

from collections.abc import Iterable

from markupsafe import Markup
from rich.cells import cell_len

from tedlearn.report.steps import Step, figure, shown, tally

CHARACTER_WIDTH = 7.25  # of the monospaced labels, so no font has to be measured
MARGIN = 12
LEGEND_HEIGHT = 30
_LEAST_ZOOM = 0.7  # a narrower page scrolls

# Inside a page, these rules apply to all of it, so each starts with the pictures' own class.
STYLE = Markup(
    "".join(
        f"svg.tedlearn {rule}"
        for rule in [
            "text{font:12px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;"
            "fill:var(--ink,#1f2937);dominant-baseline:central;white-space:pre}",
            ".centred{text-anchor:middle}",
            ".aside{font-family:system-ui,sans-serif;fill:#667085}",
            ".name{font-family:system-ui,sans-serif;font-weight:600;"
            "stroke:#fff;stroke-width:6;paint-order:stroke}",
            "path{fill:none;stroke:#98a2b3}",
            ".grid{stroke:#eceff3}",
            "rect{fill:var(--fill,#f2f4f7);stroke:var(--line,#d0d5dd)}",
            ".paper{fill:#fff;stroke:none}",
            ".note{fill:var(--line,#7c8aa0);stroke:#fff;stroke-width:.5}",
            ".link{stroke:var(--line,#ccd3de);stroke-dasharray:4 2}",
            ".substitute{--fill:#fef0c7;--line:#e8a013;--ink:#7a3e00}",
            ".delete{--fill:#fee4e2;--line:#e5484d;--ink:#a01818}",
            ".delete .label{text-decoration:line-through}",
            ".insert{--fill:#d5f5e8;--line:#12a37f;--ink:#065f46}",
            ".insert .label{font-weight:700}",
            ".step:hover{--line:#2563eb;stroke-width:2}",
        ]
    )
)


def element(name: str, *content: str, **attributes: object) -> Markup:
    """An element whose text and attributes are escaped, unless they are markup already.

    >>> print(element("text", "<b>", x=1.04, class_="label"))
    <text x="1" class="label">&lt;b&gt;</text>
    """
    listed = Markup().join(
        Markup(' {}="{}"').format(
            key.rstrip("_").replace("_", "-"),
            f"{round(value, 1):g}" if isinstance(value, float) else value,
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, listed, Markup().join(content))


def text_width(text: str) -> float:
    """The room that some text takes."""
    return CHARACTER_WIDTH * cell_len(text)


def picture(parts: Iterable[str], width: float, height: float, *, title: str) -> Markup:
    """A whole picture, on white so that it also reads in a dark notebook."""
    width, height = round(width), round(height)
    return element(
        "svg",
        element("style", STYLE),
        element("rect", class_="paper", width=width, height=height),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        class_="tedlearn",
        role="img",
        aria_label=title,
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        style=f"min-width:{_LEAST_ZOOM * width:.0f}px",
    )


def heading(name: str, x: float, y: float) -> tuple[Markup, float]:
    """The name of a tree, and where it ends."""
    name = shown(name, 80)
    return element("text", name, class_="name", x=x, y=y), x + text_width(name)


def legend(steps: list[Step], cost: float, y: float) -> tuple[Markup, float]:
    """The cost and the count of each kind of edit beside its colour, and where they end."""
    total, x = heading(f"Cost {figure(cost)}", MARGIN, y)
    parts = [total]
    for kind, words in tally(steps).items():
        swatch = element("rect", x=x + 14, y=y - 5, width=10, height=10, rx=2)
        parts.append(
            element("g", swatch, element("text", words, class_="aside", x=x + 29, y=y), class_=kind)
        )
        x += 24 + text_width(words)
    return Markup().join(parts), x + 5


def step_group(step: Step, words: str, *parts: str) -> Markup:
    """What is drawn for one step: it takes the step's colour, and lights up under the pointer."""
    tip = element("title", words + (f" (cost {figure(step.cost)})" if step.cost else ""))
    return element("g", tip, *parts, class_=f"step {step.kind}")
