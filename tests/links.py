"""Checks the relative links and anchors in the Markdown, and the pages that other files name."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def git(*arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], text=True).splitlines()


def broken() -> Iterator[str]:
    for page in map(Path, git("ls-files", "*.md")):
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page}:{link}"
    for mention in git("grep", "-IoE", r"docs/[a-z/-]+\.md"):
        if not Path(mention.rpartition(":")[2]).exists():
            yield mention


if __name__ == "__main__":
    sys.exit("\n".join(f"{link} leads nowhere" for link in broken()) or None)
