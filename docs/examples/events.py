"""Reads the samples that events.hpp describes. From a ROOT file, uproot or coffea give the same arrays."""

from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np


def _jagged(rows: Any, names: list[str], event_count: int) -> Any:
    behaviour = "Momentum4D" if "mass" in names else "Momentum3D"
    records = ak.zip({name: rows[name].astype(np.float32) for name in names}, with_name=behaviour)
    return ak.unflatten(records, np.bincount(rows["event"], minlength=event_count))


def _rows(path: Path) -> tuple[Any, int]:
    with path.open() as file:
        names = file.readline().split()
        types = [{"event": int, "object": "U8"}.get(name, float) for name in names]
        rows = np.loadtxt(file, np.dtype({"names": names, "formats": types}))
    return rows, rows["event"].max() + 1


def read_events(path: Path) -> Any:
    """Records with the lists Jet, Muon and Electron, and MET."""
    rows, count = _rows(path)
    names = ["pt", "eta", "phi", "mass", "charge", "btag"]
    objects = {
        kind: _jagged(rows[rows["object"] == kind.lower()], names, count) for kind in ("Jet", "Muon", "Electron")
    }
    return ak.zip({**objects, "MET": _jagged(rows[rows["object"] == "met"], names, count)[:, 0]}, depth_limit=1)


def read_particles(path: Path) -> Any:
    rows, count = _rows(path)
    return _jagged(rows, ["pt", "eta", "phi"], count)
