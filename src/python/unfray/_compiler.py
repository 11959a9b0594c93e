"""Compiles a source as the package was compiled, and keeps the result in a cache on disk."""

import atexit
import contextlib
import ctypes
import fcntl
import hashlib
import logging
import os
import platform
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ._built_with import BUILT_WITH, PACKAGE, compile_flags, outside_includes
from ._library import LIBRARY, CompileError

_SLOW_SECONDS = 1.0
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LIBRARY_PATH")
_log = logging.getLogger("unfray")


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
    headers = sorted(path for path in (PACKAGE / "include").rglob("*") if path.suffix in (".h", ".hpp"))
    configurations = [Path(folder, "KokkosCore_config.h") for folder in outside_includes()]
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
    try:
        folder = Path(named or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "unfray")).expanduser()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # What is checked must be what is used, even if a link changes.
        folder = folder.resolve()
        if not os.access(folder, os.W_OK):
            raise PermissionError("it is read-only")
    except (OSError, RuntimeError) as error:
        if named:
            raise CompileError(f"unfray: cannot use UNFRAY_CACHE_DIR, {named}: {error}") from None
        # Batch jobs often have no home that they may write to.
        return _temporary_folder()
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise CompileError(
            f"unfray: the cache {folder} holds code that you will run, so it must be yours and only you may write to "
            "it. Run chmod 700 on it, or name another folder in UNFRAY_CACHE_DIR"
        )
    return folder


@contextlib.contextmanager
def _locked(target: Path) -> Iterator[None]:
    """It only saves work, since a file gets its name once it is whole. So a file system without locks will do."""
    path = target.with_suffix(".lock")
    with path.open("w") as file:
        with contextlib.suppress(OSError):
            fcntl.lockf(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _run(command: list[str]) -> tuple[int, bytes]:
    # A group of its own lets an interrupt end the compiler's children too.
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
    ) as process:
        try:
            try:
                output = process.communicate(timeout=_SLOW_SECONDS)[0]
            except subprocess.TimeoutExpired:
                _log.warning("unfray: compiling a new function, which later runs will find in the cache")
                output = process.communicate()[0]
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            raise
    return process.returncode, output


def _compile(compiler: str, source: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="compiling-", dir=target.parent) as scratch:
        text, made = Path(scratch, "function.cpp"), Path(scratch, "function.so")
        text.write_text(source)
        status, output = _run(
            [compiler, *compile_flags(), "-pipe", "-shared", "-s", str(text), str(LIBRARY), "-o", str(made)]
        )
        text.replace(target.with_suffix(".cpp"))
        if status != 0:
            raise CompileError(
                f"unfray: {compiler} failed on {target.with_suffix('.cpp')}. If Kokkos or the compiler has "
                f"changed, install unfray again.\n{output.decode(errors='replace')[:4000]}"
            )
        made.chmod(0o700)
        with made.open("rb") as file:
            os.fsync(file.fileno())
        made.replace(target)


def load(source: str) -> ctypes.CDLL:
    compiler, folder = _compiler(), _cache_folder()
    key = source, compile_flags(), _stamp(compiler), _build_identity(), [os.environ.get(name) for name in _SEARCH_PATHS]
    target = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:40]}.so"
    try:
        if not target.exists():
            with _locked(target):
                if not target.exists():
                    _compile(compiler, source, target)
        return ctypes.CDLL(str(target))
    except OSError as error:
        raise CompileError(
            f"unfray: cannot build or load {target}: {error}. Delete it, or name another folder in UNFRAY_CACHE_DIR"
        ) from None
