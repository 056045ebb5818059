"""The manual's relative links and anchors exist."""

import re

import pytest

from tests.harness import ROOT

PAGES = [page for pattern in ("*.md", "docs/*.md", "clients/*/*.md", "examples/*/*.md") for page in ROOT.glob(pattern)]


def read_prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def find_links(page):
    found = re.findall(r'(?:\]\(|<img src=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", read_prose(page)))
    return [link for link in found if "://" not in link]


def find_anchors(page):
    """Derive anchors from headings, as GitHub does."""
    headings = re.findall(r"^#+ (.+)$", read_prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_anchors_exist(page):
    def has_target(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in find_anchors(target))

    assert [link for link in sorted(set(find_links(page))) if not has_target(link)] == []


def test_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(find_links(ROOT / "README.md"))
