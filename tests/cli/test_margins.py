"""Every kind of ± holds the truth about 19 times in 20. The truth is worked out here, or is the exact odds."""

import tempfile
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from support import fray_json

SEEDS = range(1, 301)

SCRIPT = """
rule edge = 0
let blow = d100
report "Hit": blow + edge > 60
report "Damage": 3d6 + (if blow + edge > 50 then 4 else 0)
if d10 <= 3 { report "Routed": d4 == 1 }
report "Windfall": if d500 == 1 then 1000 else 0

# One run in 50 has a long siege, whose 60 reports all run high together.
let days = if chance(2%) then 60 else 1
for day in 1..days {
  report "Losses": if days > 1 then 20 + d6 else d6
  report "Starving": days > 1
}
"""
HOUSE_RULE = "override rule edge = 1\n"

SIEGE_DAYS = 0.02 * 60
ALL_DAYS = SIEGE_DAYS + 0.98

# A figure and its margin.
Estimate = tuple[float, float]


@cache
def samples(trials: int) -> list[Any]:
    """For each seed, the odds without the house rule and with it."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        house_rule = Path(folder) / "edge.fray"
        house_rule.write_text(HOUSE_RULE)

        def sample(seed: int) -> Any:
            words = ["--trials", str(trials), "--seed", str(seed), "--jobs", "1", "--versus", house_rule]
            return fray_json("odds", "-", *words, stdin=SCRIPT)["results"]

        return list(pool.map(sample, SEEDS))


def report_in(result: Any, label: str) -> Any:
    (report,) = [report for report in result["reports"] if report["label"] == label]
    return report


def outcome_in(result: Any, label: str, value: Any) -> Any:
    (outcome,) = [outcome for outcome in report_in(result, label)["outcomes"] if outcome["value"] == value]
    return outcome


def chance(label: str, value: Any) -> Callable[[Any], Estimate]:
    def read(results: Any) -> Estimate:
        outcome = outcome_in(results[0], label, value)
        return outcome["probability"], outcome["margin"]

    return read


def figure(label: str, key: str) -> Callable[[Any], Estimate]:
    def read(results: Any) -> Estimate:
        report = report_in(results[0], label)
        return report[key], report[f"{key}_margin"]

    return read


def difference_of_chances(results: Any) -> Estimate:
    without, with_rule = (outcome_in(result, "Hit", True) for result in results)
    return with_rule["probability"] - without["probability"], with_rule["difference_margin"]


def difference_of_means(results: Any) -> Estimate:
    without, with_rule = (report_in(result, "Damage") for result in results)
    return with_rule["mean"] - without["mean"], with_rule["mean_difference_margin"]


class Coverage(unittest.TestCase):
    def coverage(self, read: Callable[[Any], Estimate], truth: float, trials: int = 2000) -> float:
        estimates = [read(results) for results in samples(trials)]
        return sum(abs(value - truth) <= margin for value, margin in estimates) / len(estimates)

    def assert_19_in_20(self, read: Callable[[Any], Estimate], truth: float) -> None:
        # Over 300 seeds, a true 95% has a standard error of 1.3 points. A margin that never misses is too wide.
        self.assertAlmostEqual(self.coverage(read, truth), 0.955, delta=0.035)

    def test_a_chance(self) -> None:
        self.assert_19_in_20(chance("Hit", True), 0.4)

    def test_a_mean(self) -> None:
        self.assert_19_in_20(figure("Damage", "mean"), 12.5)

    def test_a_chance_in_a_report_that_is_not_always_made(self) -> None:
        self.assert_19_in_20(chance("Routed", True), 0.25)

    def test_how_often_a_report_is_made(self) -> None:
        self.assert_19_in_20(figure("Routed", "per_run"), 0.3)

    def test_how_many_times_a_report_is_made(self) -> None:
        self.assert_19_in_20(figure("Losses", "per_run"), ALL_DAYS)

    def test_a_mean_of_reports_that_go_together(self) -> None:
        self.assert_19_in_20(figure("Losses", "mean"), 3.5 + 20 * SIEGE_DAYS / ALL_DAYS)

    def test_a_chance_of_reports_that_go_together(self) -> None:
        self.assert_19_in_20(chance("Starving", True), SIEGE_DAYS / ALL_DAYS)

    def test_a_difference_of_chances(self) -> None:
        self.assert_19_in_20(difference_of_chances, 0.01)

    def test_a_difference_of_means(self) -> None:
        self.assert_19_in_20(difference_of_means, 0.04)

    def test_paired_trials_show_a_difference_of_one_point(self) -> None:
        shown = [difference > margin for difference, margin in map(difference_of_chances, samples(2000))]
        self.assertGreater(sum(shown), 0.9 * len(shown))

    def test_a_mean_that_hangs_on_what_may_not_have_come_up(self) -> None:
        windfall = figure("Windfall", "mean")
        unseen = [margin for mean, margin in map(windfall, samples(500)) if mean == 0]
        self.assertGreater(len(unseen), 50)
        self.assertGreater(min(unseen), 2)
        self.assertGreater(self.coverage(windfall, 2, trials=500), 0.92)
