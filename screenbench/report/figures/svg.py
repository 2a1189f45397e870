"""matplotlib's SVG of a figure, cut into pieces that a page can arrange and style."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

PICK = "pick-"  # and a number: the `gid` of an artist that belongs to one line or row
Box = tuple[float, float, float, float]  # left, top, width and height, in points
_LONG_NUMBER = re.compile(r"(?<=\.\d\d)\d+")


class Pieces:
    def __init__(self, svg: bytes, picks: Sequence[str]) -> None:
        root = ElementTree.fromstring(svg)
        self._groups = {}
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
            element.tail = None
            if element.tag != "text":
                element.text = None
            for name in element.attrib.keys() & {"d", "x", "y"}:
                element.set(name, " ".join(_LONG_NUMBER.sub("", element.attrib[name]).split()))
            if element.tag == "g" and (name := element.attrib.pop("id", "")):  # which other figures would repeat
                self._groups[name] = element
                if name.startswith(PICK):
                    element.set("data-pick", picks[int(name.removeprefix(PICK))])
        self._clips = root.findall("defs/clipPath")

    def cut(self, gid: str, box: Box) -> str:
        piece = ElementTree.Element("svg", {"viewBox": " ".join(f"{side:.1f}" for side in box)})
        piece.extend([*self._clips, self._groups[gid]])
        self._clips = []  # once is enough for a page
        return ElementTree.tostring(piece, "unicode")
