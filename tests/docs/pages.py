"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = "gameservice/silq_client/guide.md"
PAGES = ["README.md", GUIDE, *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(page):
    return (ROOT / page).read_text()


def examples(page, language):
    return [body for kind, body in FENCED.findall(text(page)) if kind == language]


def commands(page, containing):
    """The commands of the page's one shell example that has these words, with their comments."""
    (example,) = [each for each in examples(page, "sh") if containing in each]
    return example.replace("\\\n", "").splitlines()
