"""How soon a browser shows a large study's page, and narrows it."""

import pathlib
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import screenbench
from benchmarks.timing import interleaved

_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def _painted(page: Any, action: Callable[[], Any]) -> None:
    action()
    page.evaluate(_PAINTED)


def pages(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    from playwright.sync_api import sync_playwright

    for designs, screeners in ((1000, 2), (200, 10), (20, 100)):
        grid = {"n": list(range(110, 110 + designs // 10)), "noise.sigma": list(range(1, 11))}
        scenario = {
            "replications": 10,
            "designs": [{"d": 120, "coefficients": {"kind": "fixed", "values": [3, -2]}, "grid": grid}],
            "screeners": [{"method": "sis", "size": k + 2, "label": f"s{k}"} for k in range(screeners)],
        }
        file = screenbench.run(scenario, folder / str(designs)).folder / "report.html"
        with sync_playwright() as driver:
            options = ["--disable-background-networking", "--disable-quic"]
            page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=options).new_page()
            actions = partial(page.goto, file.as_uri()), partial(page.fill, "input", "sigma=1")
            opening, narrowing = interleaved(*(partial(_painted, page, action) for action in actions), budget=6)
        yield (
            f"{designs:,} designs × {screeners} screeners, {file.stat().st_size / 1e6:.0f} MB: "
            f"opens in {opening:.2f} s, and narrows in {narrowing:.2f} s"
        )
