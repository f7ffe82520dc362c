"""Run each page's `sh` blocks. `bash` blocks install packages or are slow, and are not run."""

import re

import pytest

from benchmarks.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES_WITH_COMMANDS = [page for page in PAGES if "```sh\n" in page.read_text()]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS, ids=lambda page: page.stem)
def test_doc_commands_run(mirror, project, page):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    before = project.run("git", "for-each-ref"), project.run("git", "status", "--porcelain")
    project.run("bash", "-e", "-c", script)
    assert (
        project.run("git", "for-each-ref"),
        project.run("git", "status", "--porcelain"),
    ) != before


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_doc_links_resolve(page):
    text = page.read_text()
    assert text.startswith("# ")
    for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', text):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ], link
