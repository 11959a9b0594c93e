"""Compiles a source as the package was compiled, and keeps the result in a cache on disk."""

import atexit
import contextlib
import ctypes
import errno
import fcntl
import hashlib
import logging
import os
import platform
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ._library import BUILT_WITH, LIBRARY, PACKAGE, CompileError

_INCLUDE = "#include <python/traced.hpp>\n"
_SLOW_SECONDS = 1.0
# Precompiled headers are large, so those of a build that is no longer used are removed.
_KEEP_HEADERS_SECONDS = 7 * 24 * 3600
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LIBRARY_PATH")
_log = logging.getLogger("unfray")


def _setting(name: str) -> list[str]:
    return [entry for entry in dict.fromkeys(BUILT_WITH[name].split(";")) if entry]


def _outside_includes() -> list[str]:
    return [folder for folder in _setting("includes") if folder not in _setting("own_includes")]


@cache
def _flags() -> list[str]:
    flags = ["-std=c++20", "-fPIC", "-I", str(PACKAGE / "include")]
    for entry in _setting("flags"):
        flags += shlex.split(entry.removeprefix("SHELL:")) if entry.startswith("SHELL:") else [entry]
    flags += [f"-D{definition}" for definition in _setting("definitions")]
    # Kokkos may name /usr/include, which -isystem would move ahead of the C++ library's headers.
    flags += [f"-I{folder}" for folder in _outside_includes()]
    # Without the first, a choice between two values cannot become vector code. It changes no result.
    return [*flags, "-fno-trapping-math", "-w"]


def _compiler() -> str:
    name = os.environ.get("UNFRAY_CXX") or BUILT_WITH["compiler"]
    if (found := shutil.which(name)) is None:
        raise CompileError(
            f"unfray: traced functions need the C++ compiler {name}, which is missing. Install it or load its module, "
            "or name another of the same kind in UNFRAY_CXX"
        )
    return found


@cache
def _build_identity() -> str:
    """The headers, the library, Kokkos's configuration, and the processor, which -march=native stands for."""
    digest = hashlib.sha256()
    headers = sorted((PACKAGE / "include").rglob("*.h*"))
    configurations = [Path(folder, "KokkosCore_config.h") for folder in _outside_includes()]
    for path in [*headers, *filter(Path.exists, configurations)]:
        digest.update(path.read_bytes())
    processor = [platform.machine()]
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as lines:
        for line in iter(lines.readline, ""):
            if not line.strip():
                break
            if line.startswith(("model", "flags", "Features", "CPU part")):
                processor.append(line)
    return repr((digest.hexdigest(), _stamp(LIBRARY), processor))


def _stamp(path: str | Path) -> tuple[str, int, int]:
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns


@cache
def _temporary_folder() -> Path:
    folder, owner = tempfile.mkdtemp(prefix="unfray-"), os.getpid()
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return Path(folder)


def _cache_folder() -> Path:
    named = os.environ.get("UNFRAY_CACHE_DIR")
    folder = Path(named or Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "unfray"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError("it is read-only")
    except OSError as error:
        if named:
            raise CompileError(f"unfray: cannot use UNFRAY_CACHE_DIR, {folder}: {error}") from None
        # Batch jobs often have no home that they may write to.
        return _temporary_folder()
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise CompileError(
            f"unfray: the cache {folder} holds code that you will run, so it must be yours and only you may write to "
            "it. Run chmod 700 on it, or name another folder in UNFRAY_CACHE_DIR"
        )
    return folder.resolve()


@contextlib.contextmanager
def _started(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    # A group of its own lets an interrupt end the compiler's children too.
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
    ) as process:
        try:
            yield process
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            raise


@contextlib.contextmanager
def _locked(target: Path, waits: bool) -> Iterator[bool]:
    """Says whether to make `target`. The lock only saves work, since a file gets its name once it is whole."""
    path = target.with_suffix(".lock")
    with path.open("w") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX if waits else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some file systems have no locks.
            is_taken = error.errno in (errno.EACCES, errno.EAGAIN)
        else:
            is_taken = False
        yield not is_taken and not target.exists()
        if not is_taken:
            path.unlink(missing_ok=True)


def _publish(made: Path, target: Path) -> None:
    made.chmod(0o700)
    with made.open("rb") as file:
        os.fsync(file.fileno())
    made.replace(target)


@contextlib.contextmanager
def _precompiled_headers(compiler: str, headers: Path, scratch: Path) -> Iterator[list[str]]:
    """The flags that use them. Where there are none yet, they are made beside the compile that does without."""
    if BUILT_WITH["compiler_id"] != "GNU":
        yield []
    elif headers.exists():
        headers.touch()
        (scratch / "headers.hpp").write_text(_INCLUDE)
        (scratch / "headers.hpp.gch").symlink_to(headers)
        yield ["-include", str(scratch / "headers.hpp")]
    else:
        text, made = scratch / "headers.hpp", scratch / "headers.gch"
        text.write_text(_INCLUDE)
        with _locked(headers, waits=False) as is_ours:
            if not is_ours:
                yield []
                return
            with _started([compiler, *_flags(), "-xc++-header", str(text), "-o", str(made)]) as process:
                yield []
                process.communicate()
            # They only save time, so a full disk is no error.
            with contextlib.suppress(OSError):
                for other in headers.parent.glob("*.gch"):
                    if time.time() - other.stat().st_mtime > _KEEP_HEADERS_SECONDS:
                        other.unlink()
                if process.returncode == 0:
                    _publish(made, headers)


def _compile(compiler: str, source: str, headers: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="compiling-", dir=target.parent) as scratch:
        text, made = Path(scratch, "function.cpp"), Path(scratch, "function.so")
        text.write_text(source)
        with _precompiled_headers(compiler, headers, Path(scratch)) as flags:
            command = [compiler, *_flags(), *flags, "-pipe", "-shared", "-s", str(text), str(LIBRARY), "-o", str(made)]
            with _started(command) as process:
                try:
                    output = process.communicate(timeout=_SLOW_SECONDS)[0]
                except subprocess.TimeoutExpired:
                    _log.warning("unfray: compiling a new function, which later runs will find in the cache")
                    output = process.communicate()[0]
            text.replace(target.with_suffix(".cpp"))
            if process.returncode != 0:
                raise CompileError(
                    f"unfray: {compiler} failed on {target.with_suffix('.cpp')}. If Kokkos or the compiler has "
                    f"changed, install unfray again.\n{output.decode(errors='replace')[:4000]}"
                )
            _publish(made, target)


def _name(*key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:40]


def load(source: str) -> ctypes.CDLL:
    compiler, folder = _compiler(), _cache_folder()
    build = _name(_flags(), _stamp(compiler), _build_identity(), [os.environ.get(name) for name in _SEARCH_PATHS])
    target = folder / f"{_name(build, source)}.so"
    try:
        if not target.exists():
            with _locked(target, waits=True) as is_ours:
                if is_ours:
                    _compile(compiler, source, folder / f"{build}.gch", target)
        return ctypes.CDLL(str(target))
    except OSError as error:
        raise CompileError(
            f"unfray: cannot build or load {target}: {error}. Delete it, or name another folder in UNFRAY_CACHE_DIR"
        ) from None
