"""How the package was built. The install runs this file alone, to precompile what every traced function includes."""

import shlex
import subprocess
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).absolute().parent
try:
    BUILT_WITH = dict(line.split(" ", 1) for line in (PACKAGE / "built_with.txt").read_text().splitlines())
except FileNotFoundError:
    raise ImportError(f"unfray: {PACKAGE} holds only the sources; install the package with pip") from None


def _list(name: str) -> list[str]:
    return [entry for entry in dict.fromkeys(BUILT_WITH[name].split(";")) if entry]


def outside_includes() -> list[str]:
    return [folder for folder in _list("includes") if folder not in _list("own_includes")]


@cache
def compile_flags() -> list[str]:
    flags = ["-std=c++20", "-fPIC", "-I", str(PACKAGE / "include")]
    for entry in _list("flags"):
        flags += shlex.split(entry.removeprefix("SHELL:")) if entry.startswith("SHELL:") else [entry]
    flags += [f"-D{definition}" for definition in _list("definitions")]
    # Kokkos may name /usr/include, which -isystem would move ahead of the C++ library's headers.
    flags += [f"-I{folder}" for folder in outside_includes()]
    # Without the first, a choice between two values cannot become vector code. It changes no result.
    return [*flags, "-fno-trapping-math", "-w"]


if __name__ == "__main__" and BUILT_WITH["compiler_id"] == "GNU":
    # GCC finds the result beside the header, and does without it if the compiler or the processor has changed.
    header, made = PACKAGE / "include/python/traced.hpp", PACKAGE / "traced.part"
    subprocess.run([BUILT_WITH["compiler"], *compile_flags(), "-xc++-header", str(header), "-o", str(made)], check=True)
    # Only now, since GCC writes the file even after an error, and would then use it without the code in error.
    made.replace(f"{header}.gch")
