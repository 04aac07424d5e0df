"""The TikZ picture's layout as SVG or PNG."""

import io
import re
from typing import Any

import numpy as np

from symbn.render.document import Picture
from symbn.render.latex import Latex
from symbn.render.layout import HEIGHT, Layout, Point
from symbn.render.tikz import laid_out

_MARGIN = 4
_SETTINGS: Any = {
    "svg.hashsalt": "symbn",
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "cm",
    "text.usetex": False,
}


def draw(picture: Picture, printer: Latex, format: str, resolution: int = 200) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.patches import Ellipse, FancyArrowPatch
    from matplotlib.path import Path

    layout = laid_out(picture, printer)
    low, high = layout.corners[0] - _MARGIN, layout.corners[1] + _MARGIN
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=tuple((high - low) / 72))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()
        for name, centre in layout.centres.items():
            shade = "0.8" if name in picture.shaded else "white"
            axes.add_patch(Ellipse(tuple(centre), layout.widths[name], HEIGHT, fc=shade, ec="black", lw=0.5))
            label = _mathtext(printer.name(name))
            axes.text(centre[0], centre[1], label or name, ha="center", va="center", size=10, parse_math=bool(label))
        for (parent, child), bends in layout.bends.items():
            route = [layout.centres[parent], *bends, layout.centres[child]]
            route = [_rim(layout, parent, route[1]), *bends, _rim(layout, child, route[-2])]
            colour, weight = ("#b30000", 1.3) if picture.highlights(parent, child) else ("black", 0.5)
            axes.add_patch(
                FancyArrowPatch(path=Path(route), arrowstyle="->", mutation_scale=8, color=colour, lw=weight)
            )
        buffer = io.BytesIO()
        figure.savefig(buffer, format=format, dpi=resolution, metadata={"Date": None} if format == "svg" else None)
    return buffer.getvalue()


def _mathtext(latex: str) -> str | None:
    """Mathematics that Matplotlib can set. Other names are shown as they were typed."""
    from matplotlib.mathtext import MathTextParser

    if re.search(r"\\text|\\_", latex) or re.fullmatch(r"\\mathrm\{\w+\}", latex):
        return None
    try:
        MathTextParser("path").parse(f"${latex}$")
    except ValueError:
        return None
    return f"${latex}$"


def _rim(layout: Layout, name: str, towards: Point) -> Point:
    direction = towards - layout.centres[name]
    return layout.centres[name] + direction / np.hypot(*(direction / [layout.widths[name] / 2, HEIGHT / 2]))  # type: ignore[no-any-return]
