"""Checks that each line marked `// error: NAME` gives exactly one compile error, which mentions NAME.

Usage: check_compile_errors.py SOURCE COMPILER [FLAGS]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def faults_of(source: Path, compiler: list[str]) -> Iterator[str]:
    output = subprocess.run([*compiler, source], capture_output=True, text=True).stderr
    errors = re.split(r"^(?=\S+:\d+:\d+: error: )", output, flags=re.MULTILINE)[1:]
    for number, line in enumerate(source.read_text().splitlines(), start=1):
        if "// error: " not in line:
            continue
        name = line.partition("// error: ")[2]
        own = [error for error in errors if error.startswith(f"{source}:{number}:")]
        errors = [error for error in errors if error not in own]
        if len(own) != 1 or name not in own[0]:
            yield f"{source}:{number}: expected one error about {name}, and got {len(own)}:\n{''.join(own)}"
    yield from (f"unexpected: {error}" for error in errors)


if __name__ == "__main__":
    sys.exit("\n".join(faults_of(Path(sys.argv[1]), sys.argv[2:])) or None)
