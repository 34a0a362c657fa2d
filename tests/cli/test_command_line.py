"""The commands and options, their exit statuses, and what a script may read."""

import os
import re

from support import errors_of, reports_of
from table import COLOUR, VALLEY, FolderTest


class CommandLine(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)

    def test_help_lists_every_command_and_option(self) -> None:
        words = self.fray("--help").stdout.split()
        wanted = (
            "run odds play check test rules disasm -e --set --with --seed --rolls --format --quiet --save-roster "
            "--players --exact --trials --jobs --vary --versus --journal --max-steps --max-memory --allow"
        )
        self.assertEqual([word for word in wanted.split() if word not in words], [])

    def test_each_command_has_help(self) -> None:
        for command in "run odds play check test rules disasm".split():
            self.assertIn(f"fray {command}", self.fray(command, "--help").stdout)

    def test_a_faulty_command_line_is_status_2(self) -> None:
        lines = [
            "", "rnu game.fray", "run", "run game.fray game.fray", "run game.fray --sed 1", "run game.fray --seed",
            "run game.fray --seed x", "run game.fray --format csv", "run game.fray --exact", "run game.fray --rolls a",
            "run game.fray --set nothing=1", "run game.fray --set first_day", "run game.fray --set first_day=true",
            "run game.fray --save-roster game.fray", "odds game.fray --trials 0", "odds game.fray --jobs 0",
            "odds game.fray --exact --trials 5", "play -e d6", "play -", "check game.fray --format html",
        ]
        for line in lines:
            with self.subTest(line):
                done = self.fray(*line.split(), status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn("error: ", done.stderr)
        self.assertEqual(self.files(), ["game.fray"])
        self.assertEqual(self.read("game.fray"), VALLEY)

    def test_a_faulty_script_is_status_1(self) -> None:
        self.write("game.fray", VALLEY.replace("legion has", "legoin has"))
        for command in "run odds play check test rules disasm".split():
            with self.subTest(command):
                done = self.fray(command, "game.fray", status=1)
                self.assertRegex(done.stderr, r"^game\.fray:7:3: error: .*\n.*legoin has.*\n.*\^.*\n.*`legion`")

    def test_an_error_inside_the_library_points_at_the_script(self) -> None:
        self.write("game.fray", VALLEY.replace("50%", "150%"))
        self.assertEqual(errors_of(self.fray("run", "game.fray", status=1).stderr)[0][:2], ("game.fray", 8))

    def test_the_seed_is_printed_and_repeats_the_run(self) -> None:
        done = self.fray("run", "game.fray")
        (seed,) = re.findall(r"--seed (\d+)", done.stdout + done.stderr)
        self.assertIn(self.fray("run", "game.fray", "--seed", seed).stdout, done.stdout)

    def test_rolls_that_are_impossible_or_unused(self) -> None:
        for rolls in ("101", "84,76,3,4"):
            self.fray("run", "game.fray", "--rolls", rolls, status=1)

    def test_set_beats_with_which_beats_the_script(self) -> None:
        self.write("house.fray", "override param gold = 2\n")
        script = 'param gold = 1\nreport "Gold": gold'
        cases = {"": 1, "--with house.fray": 2, "--set gold=3_000 --with house.fray": 3000}
        for words, gold in cases.items():
            self.assertEqual(reports_of(self.json("run", "-", *words.split(), stdin=script)), {"Gold": gold})

    def test_private_params_are_not_suggested(self) -> None:
        self.assertNotIn("_unstated", self.fray("run", "-e", "d6", "--set", "x=1", status=2).stderr)

    def test_the_limits_can_be_moved(self) -> None:
        counting = "let n = 0\nwhile n < 10_000 { n += d2 }"
        self.fray("run", "-e", counting, "--quiet")
        self.assertIn("--max-steps", self.fray("run", "-e", counting, "--max-steps", "1000", status=1).stderr)
        hoarding = 'let xs: [[Int]] = []\nfor i in 1..500 { xs += [[n + i for n in 1..1000]] }\nreport "N": xs.count'
        self.fray("run", "-e", hoarding)
        self.assertIn("--max-memory", self.fray("run", "-e", hoarding, "--max-memory", "1", status=1).stderr)

    def test_a_loop_that_changes_nothing_meets_the_step_limit(self) -> None:
        done = self.fray("run", "-e", "let gold = 5\nwhile gold > 0 { }", "--max-steps", "1000", status=1)
        self.assertIn("--max-steps", done.stderr)

    def test_check_lists_every_error_and_runs_nothing(self) -> None:
        self.write("a.fray", "say nothing\nsay nobody\n")
        self.write("b.fray", 'error("ran")\n')
        self.write("c.fray", 'say 1 + true\n')
        self.fray("check", "b.fray")
        done = self.fray("check", "a.fray", "b.fray", "c.fray", status=1)
        self.assertEqual([error[:2] for error in errors_of(done.stderr)], [("a.fray", 1), ("a.fray", 2), ("c.fray", 1)])
        self.assertIn("nobody", self.fray("check", "a.fray", "--format", "json", status=1).stdout)

    def test_a_failed_test_is_status_1_and_other_commands_skip_it(self) -> None:
        self.write("good.fray", 'test "sums" { expect 1 + 1 == 2 }\n')
        self.write("bad.fray", 'test "wishes" { expect 40 + 1 == 42 }\n')
        self.fray("test", "good.fray")
        done = self.fray("test", "bad.fray", "good.fray", status=1)
        for words in ("wishes", "41", "1 passed, 1 failed"):
            self.assertIn(words, done.stdout + done.stderr)
        self.fray("run", "bad.fray")

    def test_rules_shows_values_documentation_and_overrides(self) -> None:
        listing = self.fray("rules", "war_machine").stdout
        for name in ("rating", "high_ground", "envelop", "heroics", "lay_ambush", "combat_results"):
            self.assertIn(name, listing)
        self.write("own.fray", "## A tenth for the temple.\nparam tithe = 10%\n")
        self.write("greed.fray", "override param tithe = 20%\n")
        entry = self.fray("rules", "own.fray", "tithe", "--with", "greed.fray").stdout
        self.assertRegex(entry, r"(?s)10%.*A tenth for the temple.*greed\.fray")
        self.assertIn("high_ground", self.fray("rules", "war_machine", "high_grond", status=2).stderr)

    def test_the_optimiser_can_be_forced_on(self) -> None:
        code = {option: self.fray("disasm", "game.fray", option).stdout for option in ("--optimize", "--no-optimize")}
        self.assertEqual(self.fray("disasm", "game.fray").stdout, code["--no-optimize"])
        self.assertLess(len(code["--optimize"]), len(code["--no-optimize"]))

    def test_disasm(self) -> None:
        self.assertIn("ROLL", self.fray("disasm", "game.fray").stdout)

    def test_colour_only_on_a_terminal_and_never_with_no_color(self) -> None:
        self.write("bad.fray", "say nothing\n")
        for words in (["run", "game.fray"], ["odds", "game.fray"], ["check", "bad.fray"]):
            for terminal, plain, coloured in (True, False, True), (True, True, False), (False, False, False):
                env = {"NO_COLOR": "1"} if plain else {}
                with self.subTest(words, terminal=terminal, env=env):
                    seat = self.seat(*words, terminal=terminal, env=env)
                    seat.finish()
                    self.assertEqual(COLOUR.search(seat.raw.decode()) is not None, coloured)


class Reach(FolderTest):
    def test_a_script_reads_only_scripts_and_rosters(self) -> None:
        self.write("notes.txt", "private words\n")
        (self.folder / "link.fray").symlink_to("notes.txt")
        (self.folder / "folder.fray").mkdir()
        os.mkfifo(self.folder / "pipe.csv")
        for name in ("notes.txt", "link.fray", "folder.fray", "pipe.csv"):
            with self.subTest(name):
                done = self.fray("run", "-e", f'use "{name}"', status=1)
                self.assertNotIn("private", done.stdout + done.stderr)

    def test_use_is_relative_to_the_file_and_nothing_is_written(self) -> None:
        self.write("war/main.fray", 'use "forces.csv"\nreport "Men": guard.troops\n')
        self.write("war/forces.csv", "Name,Troops\nGuard,7\n")
        self.assertEqual(reports_of(self.json("run", "war/main.fray")), {"Men": 7})
        self.fray("odds", "war/main.fray")
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")), ["forces.csv", "main.fray", "war"])
