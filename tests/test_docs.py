"""Every Python example, and every `$ segmenter` line, of the README and the manual runs."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_images")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        for line in re.findall(r"^\$ (segmenter .*)", code, re.MULTILINE):
            command = [sys.executable, "-m", *shlex.split(line, comments=True)]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_tables_have_a_header_and_rows_of_its_width(page):
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text("utf-8"), re.MULTILINE):
        rows = table.replace(r"\|", "").splitlines()
        assert len(rows) > 2 and rows[1].startswith("|---"), table
        assert len({row.count("|") for row in rows}) == 1, table
