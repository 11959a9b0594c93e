"""What python.md quotes."""

import awkward as ak
import boost_histogram as bh
import numpy as np
import unfray

random = np.random.default_rng(1)
counts = random.poisson(5, 100)
ranges = {"pt": (20, 90), "eta": (-2, 2), "phi": (-3, 3), "mass": (5, 10)}
jets = ak.unflatten(ak.zip({name: random.uniform(*ends, counts.sum()) for name, ends in ranges.items()}), counts)
events = ak.zip({"Jet": jets, "weight": random.random(100)}, depth_limit=1)

triples = unfray.combinations(events.Jet, 3)
best = triples.argmin(lambda a, b, c: abs((a + b + c).mass - 172.5))  # (i, j, k) or None, for each event
a, b, c = triples.pick(best)  # those jets

weight = unfray.per_event(events.weight)
masses = unfray.combinations(events.Jet, 2).hist(
    bh.axis.Regular(50, 0, 250), lambda a, b: (a + b).mass, weight=weight, where=lambda a, b: a.deltaR(b) > 0.4
)

by_pt = events.Jet[unfray.argsort(events.Jet.pt, descending=True)]
trace = unfray.einsum("ij,ij", np.ones((3, 3), np.float32), unfray.delta(3, 3))  # 3, as a float32

assert ak.all(ak.is_none(best) == (counts < 3)) and ak.all(a.pt == events.Jet.pt[ak.singletons(best["0"])])
assert 0 < masses.values(flow=True).sum() < np.sum(events.weight * counts * (counts - 1) / 2)
assert ak.all(by_pt.pt[:, :-1] >= by_pt.pt[:, 1:]) and trace == 3 and trace.dtype == np.float32
