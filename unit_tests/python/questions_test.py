"""The example's answers, against those of Awkward Array and of plain loops in double precision."""

import os
import runpy
import sys
import tempfile
import unittest
from pathlib import Path

import awkward as ak
from numpy.testing import assert_allclose

sys.path.append(str(Path(__file__).resolve().parents[2] / "docs/examples"))

FOLDER = os.environ.get("UNFRAY_EVENTS_DIR")
ANSWERS = {
    "hzz.txt": {"Q5": [1312, 39005.332], "Q6": [204, 16949.267, -17.457], "Q7": [167825.243], "Q8": [127, 4225.837]},
    "ttbar.txt": {"Q5": [5, 483.481], "Q6": [200, 22255.060, 119.616], "Q7": [63425.891], "Q8": [65, 3499.770]},
}


class TourTest(unittest.TestCase):
    def test_checks_its_own_results(self):
        runpy.run_module("tour")


@unittest.skipUnless(FOLDER, "UNFRAY_EVENTS_DIR names no folder of events")
class QuestionsTest(unittest.TestCase):
    def test_six_questions(self):
        import six_questions as script

        for name, expected in ANSWERS.items():
            events = script.read_events(Path(FOLDER, name))
            for question, numbers in script.answers(events).items():
                assert_allclose(numbers, expected[question], rtol=1e-4, err_msg=f"{question} of {name}")

        least = script.top_pairs(events)
        assert_allclose([len(least), *ak.sum(least, axis=0)], [190, 2081.045, 2297.053], rtol=1e-4)
        correlator = script.energy_correlator(script.read_particles(Path(FOLDER, "particles.txt")))
        assert_allclose(correlator.values(flow=True), [0, 1.030871, 0.427349, 0.843664, 1.639912, 0.757742], rtol=1e-4)
        with tempfile.TemporaryDirectory() as folder:
            script.plot_trijet_mass(events, plot := Path(folder, "trijet.png"))
            self.assertGreater(plot.stat().st_size, 1000)
