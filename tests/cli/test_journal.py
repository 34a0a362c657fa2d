"""The journal: resuming, editing the script under it, and starting other commands from it."""

import shutil

from support import ROOT, reports_of
from table import VALLEY, VALLEY_GAME, VALLEY_REPORTS, FolderTest, chances


class Resuming(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)

    def test_one_is_always_kept_and_named(self) -> None:
        self.assertIn("game.journal", self.fray("play", "game.fray", stdin="84\n").stdout)
        self.assertRegex(self.read("game.journal"), r"(?s)^Fray journal \d+\n.*ambush.*84")

    def test_playing_again_does_not_overwrite_it(self) -> None:
        self.fray("play", "game.fray", stdin="84\n")
        before = self.read("game.journal")
        self.fray("play", "game.fray")
        self.assertEqual(self.read("game.journal"), before)

    def test_playing_again_mentions_the_game_in_progress(self) -> None:
        self.fray("play", "game.fray", stdin="84\n")
        self.assertIn("game.journal", self.fray("play", "game.fray").stdout)

    def test_one_entry_a_sitting(self) -> None:
        for line in VALLEY_GAME:
            self.play([line])
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_a_roll_typed_at_the_pause_is_explained_and_not_kept(self) -> None:
        self.assertIn("no dice are wanted yet", self.play(["84", "76"]).stderr)
        self.assertNotIn("= 76", self.read("game.journal"))

    def test_the_recap_shows_what_came_last(self) -> None:
        self.play(VALLEY_GAME[:3])
        self.assertRegex(self.play([]).stdout, "(?s)Dragano's Valley.*76.*XV Legion, combat roll")

    def test_pausing_does_not_change_the_dice_that_fray_rolls(self) -> None:
        self.write("game.fray", 'report "Dice": "{d1000} {d1000} {d1000}"\n')
        self.play(["", "", ""], "--seed", "5")
        unbroken = self.results()
        (self.folder / "game.journal").unlink()
        self.play([""], "--seed", "5")
        self.play(["", ""])
        self.assertEqual(self.results(), unbroken)

    def test_settings_are_remembered(self) -> None:
        self.write("game.fray", 'param bonus = 0\nrule extra = 0\nreport "Sum": d6 + d6 + bonus + extra\n')
        self.write("house.fray", "override rule extra = 100\n")
        self.play(["1"], "--set", "bonus=10", "--with", "house.fray")
        self.play([], "--set", "bonus=20", status=2)
        self.play(["2"])
        self.assertEqual(self.results(), {"Sum": 113})

    def test_a_game_with_a_house_rule_resumes_from_another_folder(self) -> None:
        self.write("war/game.fray", VALLEY)
        self.write("war/house.fray", "override modifier high_ground: 25\n")
        self.fray("play", "war/game.fray", "--with", "war/house.fray", "--journal", "war/game.journal", stdin="84\n")
        self.folder /= "war"
        self.play([], "--with", "house.fray")

    def test_windows_line_ends(self) -> None:
        self.play(VALLEY_GAME[:3])
        self.write("game.journal", self.read("game.journal").replace("\n", "\r\n"))
        self.play(VALLEY_GAME[3:])
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_what_cannot_be_read_is_left_alone(self) -> None:
        self.play(VALLEY_GAME)
        good = self.read("game.journal")
        cases = {
            "not a Fray journal": "My campaign notes\n",
            "newer": good.replace("Fray journal 2", "Fray journal 999"),
            "damaged": good.replace("\nroll", "\nrol", 1),
        }
        for words, text in cases.items():
            with self.subTest(words):
                self.write("game.journal", text)
                self.assertIn(words, self.play(["yes"], status=1).stderr)
                self.assertEqual(self.read("game.journal"), text)

    def test_two_processes_cannot_write_one_journal(self) -> None:
        first = self.seat("play", "game.fray")
        first.prompt()
        for line in ["10", "undo", "84"]:
            first.enter(line)
            before = self.read("game.journal")
            self.assertIn("in use", self.play(["1"], status=1).stderr)
            self.assertEqual(self.read("game.journal"), before)
        self.fray("odds", "game.fray", "--journal", "game.journal")
        first.kill()
        self.play(VALLEY_GAME[1:])
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_a_journal_replaced_during_play_loses_no_confirmed_entry(self) -> None:
        table = self.seat("play", "game.fray")
        table.prompt()
        table.enter("84")
        self.write("saved", self.read("game.journal")).replace(self.folder / "game.journal")
        table.press("\n76\nquit\n")
        if table.finish() == 0:
            self.assertIn("= 76", self.read("game.journal"))

    def test_ten_thousand_entries(self) -> None:
        self.write("game.fray", 'let total = 0\nfor i in 0..10_000 { total += d6 }\nreport "Total": total\n')
        faces = [1 + i * i % 6 for i in range(10_000)]
        entries = "".join(f'roll "Roll" d6 = {face} typed\n' for face in faces)
        self.write("game.journal", f'Fray journal 1\nscript "game.fray"\nseed 1\n\n{entries}')
        self.assertLess(self.play(["6"]).stdout.count("\n"), 50)
        self.assertEqual(self.results(), {"Total": sum(faces) + 6})


class Edits(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)
        self.play(VALLEY_GAME)
        self.before = self.read("game.journal")

    def test_comments_and_layout_change_nothing(self) -> None:
        self.write("game.fray", "# Session 4\n\n" + VALLEY.replace("\n  ", "  # noted\n\n\t").replace(", ", ",\n"))
        self.assertEqual(self.play([]).stderr, "")
        self.assertEqual(self.read("game.journal"), self.before)
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_added_lines_continue_the_campaign(self) -> None:
        self.write("game.fray", VALLEY + 'blades.troops += 2d10 as "Recruits"\nreport "Now": blades.troops\n')
        self.assertIn("Recruits", self.play(["14"]).stdout)
        self.assertEqual(self.results(), VALLEY_REPORTS | {"Now": 130})

    def test_a_change_to_the_past_is_explained_and_can_be_refused(self) -> None:
        edits = {
            "146": VALLEY.replace("145", "146"),
            "ambush": VALLEY.replace("  legion.lay_ambush(50%)\n", ""),
            "116": VALLEY.replace(", high_ground", ", high_ground, ambush"),
            "ends before": VALLEY[: VALLEY.index("battle")],
        }
        for words, script in edits.items():
            for answer in ("no", "", "quit"):
                with self.subTest(words, answer=answer):
                    self.write("game.fray", script)
                    self.assertIn(words, self.play([answer], status=1).stderr)
                    self.assertEqual(self.read("game.journal"), self.before)
                    self.assertEqual(self.files(), ["game.fray", "game.journal"])

    def test_going_on_from_a_change_keeps_a_copy_each_time(self) -> None:
        kept = []
        for troops in (146, 147):
            kept.append(self.read("game.journal"))
            self.write("game.fray", VALLEY.replace("145", str(troops)))
            self.play(["yes", *VALLEY_GAME])
        self.assertEqual(self.results()["Raiders left"], 147 - 30)
        self.assertCountEqual([self.read(name) for name in self.files() if not name.startswith("game.")], kept)

    def test_a_script_that_no_longer_compiles(self) -> None:
        self.write("game.fray", VALLEY + "legoin has ambush\n")
        self.play(["yes"], status=1)
        self.assertEqual(self.read("game.journal"), self.before)

    def test_run_and_odds_refuse_a_changed_past(self) -> None:
        self.write("game.fray", VALLEY.replace("145", "146"))
        for command in ("run", "odds"):
            self.assertIn("146", self.fray(command, "game.fray", "--journal", "game.journal", status=1).stderr)
        self.assertEqual(self.read("game.journal"), self.before)


class StartingFromOne(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)
        self.play(VALLEY_GAME[:2] + ["100"])
        self.before = self.read("game.journal")

    def tearDown(self) -> None:
        self.assertEqual(self.read("game.journal"), self.before)

    def test_run(self) -> None:
        run = self.json("run", "game.fray", "--journal", "game.journal", "--rolls", "6")
        self.assertEqual(reports_of(run), {"Winner": "Drippin' Blades", "Raiders left": 145})

    def test_odds(self) -> None:
        # 180 beats 173 + d100 on 1 to 6. A 7 ties, and then the raiders win 21 of the 9,993 pairs that do not tie.
        expected = 0.06 + 0.01 * 21 / 9993
        for words, error in (["--exact"], 1e-9), (["--trials", "5000", "--seed", "1"], 0.02):
            (result,) = self.json("odds", "game.fray", "--journal", "game.journal", *words)["results"]
            self.assertAlmostEqual(chances(result, "Winner")["Drippin' Blades"], expected, delta=error)

    def test_a_missing_journal_is_not_made(self) -> None:
        self.fray("run", "game.fray", "--journal", "other.journal", status=1)
        self.assertNotIn("other.journal", self.files())


class SavedGames(FolderTest):
    """Every later version must open these. Never write them again: add new ones beside them."""

    def replay(self, name: str, reports: dict[str, object]) -> None:
        shutil.copy(ROOT / "tests" / "journals" / f"{name}.fray", self.folder / "game.fray")
        shutil.copy(ROOT / "tests" / "journals" / f"{name}.journal", self.folder / "game.journal")
        self.assertEqual(self.results(), reports)
        done = self.play([""])
        self.assertEqual(done.stderr, "")
        self.assertIn("The script has ended", done.stdout)
        self.assertEqual(self.results(), reports)

    def test_war_machine(self) -> None:
        # 80 + 76 against 73 + 75 + 30. Row 16-24 takes 10% and 20%, and mercy halves the loser's.
        self.replay("war_machine", {"Winner": "XV Legion", "Margin": 22, "Raiders left": 130, "Legion left": 261})

    def test_format_2(self) -> None:
        # It has a roster, a house rule and a second edition of its script, and none of those files is at hand.
        shutil.copy(ROOT / "tests" / "journals" / "two_editions.journal", self.folder / "game.journal")
        self.assertIn("The script has ended", self.fray("play", "game.journal", stdin="\n").stdout)
        self.assertEqual(reports_of(self.json("run", "game.journal")), {"Orcs": 120, "Margin": 70, "Recruits": 11})

    def test_ogre_gate(self) -> None:
        # Strength 4 and 3 fall to 2 and 2. Then the bandits are caught in flight, and attrition leaves the sect 1.
        self.replay("ogre_gate", {"Winner": "Cloud Gate Sect", "Clashes": 2, "Sect left": 50, "Bandits left": 0})
