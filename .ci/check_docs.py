"""Checks that the docs quote their C++ from the examples, and that their links lead somewhere."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
CPP_BLOCK = re.compile(r"(?:<!-- (\S+) -->\n)?```cpp\n(.*?)```", re.DOTALL)
# Other languages are checked where they name their example.
QUOTED_BLOCK = re.compile(r"<!-- (\S+) -->\n```(?:c|python)\n(.*?)```", re.DOTALL)
LOCAL_LINK = re.compile(r"\]\((?!https?:)([\w./-]+)(?:#[^)]*)?\)")


def unindented(code: str) -> str:
    return "".join(f"\n{line.strip()}" for line in code.splitlines()) + "\n"


def faults_of(page: Path) -> Iterator[str]:
    text = page.read_text()
    for block in [*CPP_BLOCK.finditer(text), *QUOTED_BLOCK.finditer(text)]:
        example, code = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        if example is None:
            yield f"{page}:{line}: C++ needs a line <!-- examples/NAME.cpp --> before it"
        elif unindented(code) not in unindented((DOCS / example).read_text()):
            yield f"{page}:{line}: these lines are not in {example}"
    for target in LOCAL_LINK.findall(re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)):
        if not (page.parent / target).exists():
            yield f"{page}: the link to {target} is broken"


if __name__ == "__main__":
    faults = [fault for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md")] for fault in faults_of(page)]
    sys.exit("\n".join(faults) or None)
