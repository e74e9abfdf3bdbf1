"""Every relative link leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pages import PAGES, SPAN, Code, line_of, prose, without

LINK = re.compile(r"\]\((?!\w+:)(?P<file>[^)#]*)(?:#(?P<anchor>[^)]*))?\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


def faults() -> Iterator[str]:
    for page in PAGES:
        for found in LINK.finditer(without(SPAN, prose(page))):
            link = Code(page, line_of(found), found[0], None)
            target = page.parent / found["file"] if found["file"] else page
            if not target.exists():
                yield link.fault(f"there is no file {found['file']}")
            elif found["anchor"] and found["anchor"] not in _anchors(target):
                yield link.fault(f"{target.name} has no heading #{found['anchor']}")


def _anchors(page: Path) -> set[str]:
    """As GitHub makes them, which numbers a heading that is repeated."""
    headings = HEADING.findall(prose(page))
    counts = Counter(re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}
