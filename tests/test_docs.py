"""The docs stay true to the code."""

import re
import subprocess
import sys


def test_the_metric_tables_are_current(root, build_dir):
    script = root / "tools/metric_tables.py"
    subprocess.run([sys.executable, script, "--check", "--build", build_dir], check=True)


def test_links_lead_somewhere_and_every_page_is_listed(root):
    pages = [*root.glob("*.md"), *root.glob("docs/*.md")]
    for page in pages:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = (root / "README.md").read_text()
    assert not [page.name for page in root.glob("docs/*.md") if f"docs/{page.name}" not in readme]
