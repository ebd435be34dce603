"""Headless Chromium, and a terminal's cells as it shows them."""

import json
import shutil

CHROMIUM = shutil.which("chromium")

_CELLS = """terminal => JSON.stringify([...terminal.children].map(row => [...row.children].flatMap(run => {
    const style = getComputedStyle(run);
    return [...run.textContent].map(symbol => [symbol, style.color, style.backgroundColor]);
})))"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def at_frame(page, frame):
    terminal = page.locator(f'.terminal[data-frame="{frame}"]')
    terminal.wait_for()
    return terminal


def assert_shows(page, state):
    """That the page comes to show a state of the player's API, symbol for symbol and colour for colour."""
    terminal = at_frame(page, state["frame"])
    palette = ["rgb({}, {}, {})".format(*bytes.fromhex(colour[1:])) for colour in page.evaluate("PALETTE")]

    def cell(symbol, code):
        solid, ink = divmod(ord(code) - ord("0"), 32)
        return [symbol, palette[ink], palette[ink] if solid else "rgba(0, 0, 0, 0)"]

    rows = zip(state["screen"], state["colours"], strict=True)
    assert json.loads(terminal.evaluate(_CELLS)) == [list(map(cell, *row)) for row in rows]
