"""The Python of the manual, run as it is written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: "\n".join(blocks)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("page", ["README.md", "python.md", "sklearn.md", "dask.md", "export.md"])
def test_a_pages_examples_run(page, script):
    script(PAGES[page])
