"""Being killed, interrupted, cut off or out of room ends cleanly and spoils no file."""

import os
import signal
import subprocess
from pathlib import Path

from support import FRAY
from table import PATIENCE, SECT_WAR, VALLEY, FolderTest

SCRIPT = SECT_WAR + 'report "Mercy": confirm("Mercy?", default: false)\nreport "Loot": 2d6 as "Loot"\n'
GAME = ["4 2", 'sect has "Porte forcée" -1 for 1 clash', "", "8 3", "6", "undo", "9", "", "", "3", "0", "yes", "5 6"]
REPORTS = {"Winner": "Cloud Gate Sect", "Clashes": 2, "Sect left": 100, "Mercy": True, "Loot": 11}


class Games(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", SCRIPT)
        self.journal = self.folder / "game.journal"
        table = self.seat("play", "game.fray", "--seed", "1")
        table.prompt()
        # The journal at each prompt of a game that nothing disturbs.
        self.stages = [self.journal.read_bytes()]
        for line in GAME:
            table.enter(line)
            self.stages.append(self.journal.read_bytes())
        table.kill()
        self.assertEqual(self.results(), REPORTS)

    def go_on_from(self, prompt: int) -> None:
        self.assertNotIn("error", self.play(GAME[prompt:], "--seed", "1").stderr)
        self.assertEqual(self.journal.read_bytes(), self.stages[-1])

    def test_killed_at_each_prompt(self) -> None:
        for prompt in range(len(GAME) + 1):
            with self.subTest(prompt=prompt):
                self.journal.unlink()
                table = self.seat("play", "game.fray", "--seed", "1")
                table.prompt()
                for line in GAME[:prompt]:
                    table.enter(line)
                table.kill()
                self.go_on_from(prompt)

    def test_the_last_line_torn_at_every_byte(self) -> None:
        # A ruling with a letter of two bytes, an answer, and the game's last roll.
        for prompt in (1, len(GAME) - 2, len(GAME) - 1):
            before, after = self.stages[prompt : prompt + 2]
            for size in range(len(before), len(after) - 1):
                with self.subTest(torn=after[len(before) : size]):
                    self.journal.write_bytes(after[:size])
                    self.go_on_from(prompt)
            with self.subTest("only the line's end is missing", prompt=prompt):
                self.journal.write_bytes(after[:-1])
                self.go_on_from(prompt + 1)

    def test_the_troops_after_a_clash_torn_at_every_byte(self) -> None:
        prompt = GAME.index("9") + 1
        whole = self.stages[prompt]
        for size in range(whole.rindex(b"\ntroops") + 1, len(whole)):
            with self.subTest(torn=whole[:size].splitlines()[-1]):
                self.journal.write_bytes(whole[:size])
                self.go_on_from(prompt)

    def test_the_disk_fills_during_each_entry(self) -> None:
        for prompt, line in enumerate(GAME):
            if line == "undo":
                continue
            with self.subTest(prompt=prompt):
                self.journal.write_bytes(self.stages[prompt])
                table = self.seat("play", "game.fray", "--journal", "game.journal", room=len(self.stages[prompt]) + 1)
                table.prompt()
                table.press(line + "\n")
                self.assertEqual(table.finish(), 1)
                self.assertIn("not saved", table.text)
                self.assertEqual(self.journal.read_bytes(), self.stages[prompt])
                self.go_on_from(prompt)

    def test_no_room_for_the_copy_before_an_edit(self) -> None:
        self.write("game.fray", SCRIPT.replace("450", "900"))
        table = self.seat("play", "game.fray", "--journal", "game.journal", room=100)
        table.prompt()
        table.press("yes\n")
        self.assertEqual(table.finish(), 1)
        self.assertEqual(self.journal.read_bytes(), self.stages[-1])
        self.assertEqual(self.files(), ["game.fray", "game.journal"])


class Output(FolderTest):
    COMMANDS = [
        ["run", "game.fray"],
        ["run", "game.fray", "--format", "json"],
        ["run", "game.fray", "--format", "html"],
        ["odds", "game.fray"],
        ["odds", "game.fray", "--format", "csv"],
        ["play", "game.fray"],
        ["test", "game.fray"],
        ["rules", "war_machine"],
        ["disasm", "game.fray"],
        ["--help"],
    ]

    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)

    def into(self, output: int, words: list[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [FRAY, *words], cwd=self.folder, input="", stdout=output, stderr=subprocess.PIPE, text=True,
            timeout=PATIENCE,
        )

    def test_a_full_disk_is_an_error(self) -> None:
        if not os.path.exists("/dev/full"):
            self.skipTest("there is no /dev/full")
        for words in self.COMMANDS:
            with self.subTest(words), open("/dev/full", "wb") as full:
                done = self.into(full.fileno(), words)
                self.assertEqual(done.returncode, 1)
                self.assertIn("No space left", done.stderr)

    def test_a_closed_pipe_is_quiet(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for words in self.COMMANDS:
            with self.subTest(words):
                done = self.into(writer, words)
                self.assertIn(done.returncode, (0, 1, -signal.SIGPIPE))
                self.assertNotRegex(done.stderr, "error|Sanitizer")


class Rosters(FolderTest):
    OLD = "Name,Troops\nOld Guard,1\n"

    def setUp(self) -> None:
        super().setUp()
        self.write("forces.csv", self.OLD)

    def tearDown(self) -> None:
        self.assertEqual(self.read("forces.csv"), self.OLD)
        self.assertEqual(self.files(), ["forces.csv"])

    def test_a_full_disk(self) -> None:
        run = self.seat("run", "-e", VALLEY, "--save-roster", "forces.csv", room=40)
        self.assertEqual(run.finish(), 1)
        self.assertIn("cannot save forces.csv", run.text)

    def test_an_error_in_the_script(self) -> None:
        self.fray("run", "-e", VALLEY + 'error("stop")', "--save-roster", "forces.csv", status=1)

    def test_ctrl_c(self) -> None:
        script = 'army a { troops: 1 }\nwhile true { say "marching" }'
        run = self.seat("run", "-e", script, "--save-roster", "forces.csv")
        run.wait_for("marching")
        run.process.send_signal(signal.SIGINT)
        self.assertEqual(run.finish(), -signal.SIGINT)


class LimitedDrives(FolderTest):
    ENVIRONMENT = {
        "LD_PRELOAD": str(Path(FRAY).parent / "tests" / "liblimited_drive.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }

    def test_play_goes_on_without_locks(self) -> None:
        self.write("game.fray", VALLEY)
        table = self.seat("play", "game.fray", env=self.ENVIRONMENT)
        table.prompt()
        table.enter("84")
        self.assertIn("= 84 typed", self.read("game.journal"))
        # With no lock, a second game can open it. The first then goes on in a file of its own.
        self.play(["", "10"])
        self.assertIn("game-continued.journal", table.enter(""))
        self.assertIn("= 10 typed", self.read("game.journal"))

    def test_a_roster_is_saved_without_permissions(self) -> None:
        self.write("forces.csv", "Name,Troops\nOld Guard,1\n")
        run = self.seat("run", "-e", VALLEY, "--save-roster", "forces.csv", env=self.ENVIRONMENT)
        self.assertEqual(run.finish(), 0)
        self.assertIn("XV Legion", self.read("forces.csv"))
        self.assertNotIn("preloaded", run.text)


class Odds(FolderTest):
    def test_ctrl_c_prints_what_was_sampled(self) -> None:
        odds = self.seat("odds", "-e", "d2", "--trials", "1000000000000", terminal=True)
        odds.wait_for("(?s)Ctrl-C.*Ctrl-C")
        odds.press("\x03")
        self.assertEqual(odds.finish(), -signal.SIGINT)
        self.assertRegex(odds.text, r"Sampled odds: [1-9][\d,]{0,13} trials")
        self.assertRegex(odds.text, r"2 +[45]\d\.\d\d%")
