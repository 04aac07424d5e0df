"""Where a graph's nodes and arrows go. Graphviz makes the layers. Lengths are in points, with y upward."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbn import limits
from symbn.model.graph import Graph

HEIGHT = 22.0
_CLEARANCE = 3.0

Point = NDArray[np.float64]


@dataclass(frozen=True)
class Layout:
    """`bends` holds the corners of each arrow, which are none if it is straight."""

    centres: Mapping[str, Point]
    widths: Mapping[str, float]
    bends: Mapping[tuple[str, str], list[Point]]

    @property
    def corners(self) -> tuple[Point, Point]:
        reach = [
            centre + side * np.array([self.widths[name], HEIGHT]) / 2
            for name, centre in self.centres.items()
            for side in (-1, 1)
        ]
        points = np.array([*reach, *itertools.chain(*self.bends.values())])
        return points.min(axis=0), points.max(axis=0)


def node_width(label_width: float) -> float:
    """A circle if the label fits one, and otherwise the ellipse that TikZ draws around the label's box."""
    return HEIGHT if label_width <= 15 else float(np.ceil(2**0.5 * label_width + 1))


def lay_out(graph: Graph, widths: Mapping[str, float]) -> Layout:
    import pygraphviz

    limits.PICTURE.check(len(graph.order) + graph.edge_count, "the picture")
    is_chain = all(len(each) <= 1 for each in (*graph.parents.values(), *graph.children.values()))
    sideways = is_chain and sum(widths.values()) + 28 * len(widths) < 330
    dot = pygraphviz.AGraph(directed=True, rankdir="LR" if sideways else "TB", ranksep=0.36, nodesep=0.2)
    number = {name: str(position) for position, name in enumerate(graph.parents)}
    for name in graph.parents:
        dot.add_node(number[name], label="", fixedsize="true", width=widths[name] / 72, height=HEIGHT / 72)
    edges = [(parent, child) for child in graph.parents for parent in graph.parents[child]]
    dot.add_edges_from(((number[parent], number[child]) for parent, child in edges), arrowhead="none")
    dot.layout("dot")
    centres = {name: _points(dot.get_node(number[name]).attr["pos"])[0].round() for name in graph.parents}
    bends = {}
    for parent, child in edges:
        route = _along(_points(dot.get_edge(number[parent], number[child]).attr["pos"]))
        others = [
            (centres[name], np.array([widths[name], HEIGHT]) / 2) for name in centres if name not in (parent, child)
        ]
        bends[parent, child] = _corners([centres[parent], *route.round(), centres[child]], others)
    return Layout(centres, widths, bends)


def _points(positions: str) -> NDArray[Any]:
    return np.array([pair.split(",") for pair in positions.split()], dtype=float)


def _along(controls: NDArray[Any]) -> NDArray[Any]:
    """Points on a chain of cubic Bézier curves."""
    t = np.linspace(0, 1, 9)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([weights @ controls[start : start + 4] for start in range(0, len(controls) - 1, 3)])


def _corners(route: list[Point], obstacles: list[tuple[Point, Point]]) -> list[Point]:
    """The fewest of the route's points that keep the arrow clear of the other nodes."""
    centres = np.array([centre for centre, _ in obstacles]).reshape(-1, 2)
    radii = np.array([radius for _, radius in obstacles]).reshape(-1, 2) + _CLEARANCE

    def is_clear(start: Point, end: Point) -> bool:
        # Scaled so that each ellipse is the unit circle.
        offset, step = (start - centres) / radii, (end - start) / radii
        along = np.clip(-(offset * step).sum(axis=1) / np.maximum((step**2).sum(axis=1), 1e-12), 0, 1)
        return bool((((offset + along[:, None] * step) ** 2).sum(axis=1) >= 1).all())

    corners, here = [], 0
    while here < len(route) - 1:
        here = next((far for far in range(len(route) - 1, here, -1) if is_clear(route[here], route[far])), here + 1)
        corners.append(route[here])
    return corners[:-1]
