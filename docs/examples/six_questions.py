"""Questions 5 to 8 of the ADL benchmarks, top pairs and an energy correlator; and a plot of the trijet mass.

python six_questions.py FOLDER [PLOT], where FOLDER has ttbar.txt and particles.txt
"""

import sys
from pathlib import Path
from typing import Any

import awkward as ak
import boost_histogram as bh
import numpy as np
import unfray
import vector
from events import read_events, read_particles

vector.register_awkward()


def leptons_of(events: Any) -> Any:
    flavoured = [ak.with_field(events[kind], flavour, "flavour") for flavour, kind in enumerate(["Muon", "Electron"])]
    leptons = ak.concatenate(flavoured, axis=1)
    return ak.with_field(leptons, ak.local_index(leptons), "number")


def met_with_a_z(events: Any) -> Any:
    pairs = unfray.combinations(events.Muon, 2)
    return events.MET.pt[pairs.any(lambda a, b: (a.charge != b.charge) & (abs((a + b).mass - 90) < 30))]


def trijets(events: Any) -> tuple[Any, Any]:
    triples = unfray.combinations(events.Jet, 3)
    best = triples.argmin(lambda a, b, c: abs((a + b + c).mass - 172.5))
    a, b, c = (ak.drop_none(jet) for jet in triples.pick(best))
    return a + b + c, np.maximum(np.maximum(a.btag, b.btag), c.btag)


def isolated_jet_pt(events: Any) -> Any:
    pairs = unfray.cartesian(events.Jet, leptons_of(events))
    isolated = pairs.per_element().all(lambda jet, lepton: (lepton.pt <= 10) | (jet.deltaR(lepton) >= 0.4))
    return events.Jet.pt[isolated & (events.Jet.pt > 30)]


def transverse_mass(events: Any) -> Any:
    leptons = leptons_of(events)
    z = unfray.combinations(leptons, 2).argmin(
        lambda a, b: abs((a + b).mass - 91.2), where=lambda a, b: (a.flavour == b.flavour) & (a.charge != b.charge)
    )
    first, second = map(unfray.per_event, ak.unzip(z))
    singles = unfray.combinations(leptons, 1)
    (third,) = singles.pick(singles.argmax(lambda a: a.pt, where=lambda a: (a.number != first) & (a.number != second)))
    return ak.drop_none(np.sqrt(2 * third.pt * events.MET.pt * (1 - np.cos(third.phi - events.MET.phi))))


def top_pairs(events: Any) -> Any:
    leptons = leptons_of(events)
    lepton = unfray.per_event(ak.firsts(leptons[unfray.argsort(leptons.pt, descending=True)]))
    met = unfray.per_event(events.MET)

    def chi2(b_had: Any, b_lep: Any, q1: Any, q2: Any) -> Any:
        w, top, other_top = (q1 + q2).mass, (b_had + q1 + q2).mass, (b_lep + lepton + met).mass
        return ((w - 80.4) / 10) ** 2 + ((top - 172.5) / 15) ** 2 + ((other_top - 172.5) / 20) ** 2

    least = ak.drop_none(unfray.assignments(events.Jet, 1, 1, 2).smallest(2, chi2))
    return least[ak.num(least) > 0]


def energy_correlator(particles: Any) -> Any:
    total = unfray.per_event(ak.sum(particles.pt, axis=1))
    pairs = unfray.combinations(particles, 2)
    return pairs.hist(
        bh.axis.Regular(4, 0, 4), lambda a, b: a.deltaR(b), weight=lambda a, b: (a.pt / total) * (b.pt / total)
    )


def answers(events: Any) -> dict[str, list[float]]:
    met, (trijet, btag), mt = met_with_a_z(events), trijets(events), transverse_mass(events)
    return {
        "Q5": [len(met), ak.sum(met)],
        "Q6": [len(trijet), ak.sum(trijet.pt), ak.sum(btag)],
        "Q7": [ak.sum(isolated_jet_pt(events))],
        "Q8": [len(mt), ak.sum(mt)],
    }


def plot_trijet_mass(events: Any, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure()
    axes = figure.subplots()
    axes.hist(trijets(events)[0].mass, bins=40, range=(100, 250), histtype="step")
    axes.set(xlabel="trijet mass [GeV]", ylabel="events")
    figure.savefig(path)


if __name__ == "__main__":
    ttbar = read_events(Path(sys.argv[1], "ttbar.txt"))
    for question, numbers in answers(ttbar).items():
        print(question, *numbers)
    print("top pairs", *ak.sum(top_pairs(ttbar), axis=0))
    print("energy correlator", *energy_correlator(read_particles(Path(sys.argv[1], "particles.txt"))).values(True)[1:])
    plot_trijet_mass(ttbar, sys.argv[2] if len(sys.argv) > 2 else "trijet_mass.png")
