"""The scripts in examples/ run, and do what their opening comments say."""

import csv
import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from support import ROOT, fray, fray_json, reports_of

EXAMPLES = ROOT / "examples"
SCRIPTS = sorted(EXAMPLES.glob("*.fray"))
SINGLE_BATTLES = ["draganos_valley", "second_crossing", "sect_war", "sea_fight", "shield_wall", "combined_arms",
                  "toll_bridge"]


class ExampleCase(unittest.TestCase):
    def output(self, *words: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
        done = fray(*words, cwd=cwd, stdin=stdin)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def log(self, name: str, seed: int, *options: str) -> str:
        return self.output("run", EXAMPLES / f"{name}.fray", "--seed", str(seed), *options)

    def scratch_copy(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(shutil.copytree(EXAMPLES, Path(folder.name) / "examples"))


class EveryExample(ExampleCase):
    def test_runs_in_each_format(self) -> None:
        self.assertLessEqual(set(SINGLE_BATTLES), {script.stem for script in SCRIPTS})
        marks = {"text": r"(?m)^\S.*: .* attack ", "markdown": r"(?m)^#+ .* attack ", "html": r"(?s) attack .*</html>"}
        for script in SCRIPTS:
            for seed in range(1, 6):
                for form, mark in marks.items():
                    with self.subTest(script=script.name, seed=seed, format=form):
                        self.assertRegex(self.log(script.stem, seed, "--format", form), mark)

    def test_the_commands_that_it_suggests_work(self) -> None:
        folder = self.scratch_copy().parent
        for script in SCRIPTS:
            for command in re.findall(r"`fray ((?:run|odds) [^`]+)`", script.read_text(encoding="utf-8")):
                with self.subTest(command=command):
                    few_trials = ["--trials", "50"] if command.startswith("odds") else []
                    self.output(*shlex.split(command), "--seed", "1", *few_trials, cwd=folder)


class SingleBattles(ExampleCase):
    def test_odds_are_exact_with_no_flag(self) -> None:
        for name in SINGLE_BATTLES:
            with self.subTest(name):
                (result,) = fray_json("odds", EXAMPLES / f"{name}.fray")["results"]
                self.assertEqual(result["method"], "exact")
                for report in result["reports"]:
                    self.assertAlmostEqual(sum(outcome["probability"] for outcome in report["outcomes"]), 1)

    def test_the_first_crossing_can_have_a_turncoat_and_a_relief_column(self) -> None:
        logs = [self.log("river_crossing", seed, "--set", "treachery=50%") for seed in range(1, 21)]
        for words in ("Hired Blades (120) change sides", "Heron Keep Horse (150) enter the battle"):
            self.assertEqual({words in log for log in logs}, {True, False}, words)

    def test_the_second_crossing_fights_only_its_own_battle(self) -> None:
        log = self.log("second_crossing", 1)
        self.assertIn("The Blackwater: XV Legion attack Mudfoot Goblins", log)
        self.assertNotIn("Heron Ford", log)

    def test_the_sect_war_can_be_played_to_its_duel(self) -> None:
        log = self.output("play", "sect_war.fray", "--seed", "3", cwd=self.scratch_copy(), stdin="\n" * 200)
        self.assertIn("What does Iron Mei do?", log)
        self.assertIn("Iron Mei fights One-Eyed Gao", log)


class Campaigns(ExampleCase):
    def test_a_season_has_a_pursuit_mercy_and_a_siege(self) -> None:
        logs = [self.log("legion_season", seed) for seed in range(1, 21)]
        for mark in ("the pursuit", "halved by mercy", "lay siege", "The assault on", "to hunger", "is lifted"):
            self.assertTrue(any(mark in log for log in logs), mark)

    def test_the_reports_of_the_war_by_post_are_what_its_orders_give(self) -> None:
        """FRAY_UPDATE=1 rewrites them."""
        folder = self.scratch_copy() / "three_realms"
        sides = ["crown", "clans", "guild"]
        for turn in ("turn_1", "turn_2", "turn_3"):
            files = [f"{turn}/referee.orders"] + [f"{side}={turn}/{side}.orders" for side in sides]
            orders = [word for file in files for word in ("--orders", file)]
            self.output("play", "war.fray", "--journal", "war.journal", "--seed", "3", *orders, cwd=folder)
        for side in sides:
            view = ["--view", side, "--since", "15", "--format", "markdown"]
            report = self.output("run", "war.journal", *view, cwd=folder)
            kept = EXAMPLES / "three_realms" / "reports" / f"{side}.md"
            if os.environ.get("FRAY_UPDATE"):
                kept.write_text(report, encoding="utf-8")
            self.assertEqual(report, kept.read_text(encoding="utf-8"))

    def test_heroes_heal_between_the_battles_of_the_feud(self) -> None:
        self.assertTrue(any("is whole again" in self.log("sect_feud", seed) for seed in range(1, 21)))

    def test_the_saved_roster_starts_the_next_turn(self) -> None:
        folder = self.scratch_copy()
        for seed in map(str, range(1, 6)):
            with self.subTest(seed=seed):
                turn = fray_json("run", "post_turn.fray", "--seed", seed, "--save-roster", "turn_2.csv", cwd=folder)
                with (folder / "turn_2.csv").open(encoding="utf-8-sig", newline="") as file:
                    saved = {f"{row['Name']} ({row['Player']})": int(row["Troops"]) for row in csv.DictReader(file)}
                self.assertEqual(saved, reports_of(turn))

                muster = 'use war_machine\nuse "turn_2.csv"\n'
                muster += 'for a in armies { report "{a.name} ({a.player})": a.troops }'
                self.assertEqual(reports_of(fray_json("run", "-", stdin=muster, cwd=folder)), saved)

                setting = 'roster="turn_2.csv"'
                next_turn = fray_json("run", "post_turn.fray", "--seed", seed, "--set", setting, cwd=folder)
                self.assertEqual(reports_of(next_turn).keys(), saved.keys())
                self.assertLess(sum(reports_of(next_turn).values()), sum(saved.values()))


if __name__ == "__main__":
    unittest.main()
