"""On random scripts, exact odds, sampled odds and plain enumeration agree, and the optimiser changes nothing.

FRAY_SEEDS=first:last tries other scripts than the usual ones.
"""

import json
import os
import subprocess
import unittest
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from random_dice_scripts import random_dice_script
from random_scripts import random_script
from support import FRAY, SANITIZED, fray, fray_json

ENUMERATE = Path(FRAY).parent / "tests" / "enumerate"
SEEDS = range(*map(int, os.environ.get("FRAY_SEEDS", "0:80" if SANITIZED else "0:400").split(":")))
TOO_MANY_RUNS = 3


def enumerated(script):
    """How often a run says each label and value, on average; None if there are too many runs to list."""
    done = subprocess.run([ENUMERATE], input=script, capture_output=True, text=True)
    if done.returncode == TOO_MANY_RUNS:
        return None
    assert done.returncode == 0, done.stderr
    weights = defaultdict(float)
    for line in done.stdout.splitlines():
        *cells, probability = line.split("\t")[1:]
        for label, value in zip(cells[::2], cells[1::2], strict=True):
            weights[label, value] += float(probability)
    return weights


def outcomes(script, *options):
    for report in fray_json("odds", "-", *options, stdin=script)["results"][0]["reports"]:
        for outcome in report["outcomes"]:
            value = outcome["value"]
            yield (report["label"], value if isinstance(value, str) else json.dumps(value)), outcome, report


def exact_odds(script, expected, name, *options):
    exact = {key: (outcome, report) for key, outcome, report in outcomes(script, "--exact", *options)}
    assert exact.keys() == expected.keys(), f"{name}: {exact.keys() ^ expected.keys()}"
    for key, (outcome, report) in exact.items():
        assert abs(outcome["probability"] * report["per_run"] - expected[key]) < 1e-9, f"{name}: {key}"
    return exact


def check(make_script, seed):
    script = make_script(seed)
    logs = [fray("run", "-", "--seed", str(seed), option, stdin=script) for option in ("--optimize", "--no-optimize")]
    assert logs[0].returncode == 0, f"seed {seed}: {logs[0].stderr}"
    assert logs[0].stdout == logs[1].stdout, f"seed {seed}: the optimiser changed the log"
    expected = enumerated(script)
    if expected is None:
        return False
    exact = exact_odds(script, expected, f"seed {seed}")
    # With this, even so small a script is followed in stretches, and has its reports solved apart.
    exact_odds(script, expected, f"seed {seed}, in stretches", "--optimize")
    for key, outcome, _ in outcomes(script, "--trials", "4000", "--seed", str(seed), "--jobs", "1"):
        gap = abs(outcome["probability"] - exact[key][0]["probability"])
        assert gap <= 3 * outcome["margin"], f"seed {seed}: sampled {key} is {gap} out"
    return True


class RandomScripts(unittest.TestCase):
    def check_seeds(self, make_script):
        with ThreadPoolExecutor(2) as pool:
            compared = sum(pool.map(lambda seed: check(make_script, seed), SEEDS))
        self.assertGreater(compared, 0.8 * len(SEEDS))

    def test_every_way_of_running_agrees(self):
        self.check_seeds(random_script)

    def test_on_pools_summed_rolls_and_two_sides(self):
        self.check_seeds(random_dice_script)
