"""The docs stay true to the code."""

import re
import runpy
import subprocess
import sys


def test_the_metric_tables_are_current(root, build_dir):
    script = root / "tools/metric_tables.py"
    subprocess.run([sys.executable, script, "--check", "--build", build_dir], check=True)


def test_the_chart_shows_the_tables_of_the_performance_page(root):
    assert (root / "docs/speed.svg").read_text() == runpy.run_path(root / "bench/chart.py")[
        "chart"
    ]()


def prose(page):
    """A page without its blocks of code, in which a # starts no heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """The file and the anchor of each link that stays in the project."""
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        yield (page.parent / (path or page.name)).resolve(), anchor


def test_links_lead_to_a_file_and_a_heading(root):
    broken = [
        f"{page.relative_to(root)} links to {target.name}#{anchor}"
        for page in [*root.glob("*.md"), *root.glob("docs/**/*.md")]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_every_page_is_listed(root):
    for page in root.glob("docs/**/*.md"):
        index = "CONTRIBUTING.md" if page.parent.name == "contributing" else "README.md"
        assert page in dict(links(root / index)), f"{index} does not list {page.name}"


def test_the_table_of_warnings_is_that_of_the_source(root):
    files = [path for folder in ("src", "cli", "compat") for path in (root / folder).rglob("*.c")]
    call = r'(?:warn\w*\((?:[^,;"]*,)?|FoveaWarning\)\{)\s*"([a-z-]+)",'
    given = {code for path in files for code in re.findall(call, path.read_text())}
    section = (root / "docs/usage.md").read_text().split("## Warnings")[1].split("\n## ")[0]
    assert given == set(re.findall(r"^\| `([a-z-]+)`", section, re.MULTILINE))


def test_the_table_of_notes_is_that_of_the_source(root):
    source = "".join(path.read_text() for path in (root / "src").rglob("*.c"))
    given = set(re.findall(r'_note\([^,;"]*,\s*"([a-z-]+)",', source))
    section = (root / "docs/usage.md").read_text().split("## Notes")[1].split("\n## ")[0]
    assert given == set(re.findall(r"^\| `([a-z-]+)`", section, re.MULTILINE))


def test_every_make_target_is_described(root):
    phony = re.findall(r"^\.PHONY:(.*)", (root / "Makefile").read_text(), re.MULTILINE)
    described = re.findall(r"`make ([\w-]+)", (root / "CONTRIBUTING.md").read_text())
    assert set(" ".join(phony).split()) == {"all", *described}
