"""A journal keeps the files that it was played with, so no edit can change the past unnoticed."""

import shutil

from support import ROOT, reports_of
from table import VALLEY, VALLEY_GAME, VALLEY_REPORTS, FolderTest

TREASURY = "let gold = 100\nlet loot = d6\ngold += 10 * loot\nlet omen = d20\n"

FORCES = "Name,Troops,Rating\nOrcs,300,70\nElves,200,80\n"
FROM_A_ROSTER = """\
use war_machine
param roster = "forces.csv"
use roster
battle "Ford": orcs attacks elves
report "Orcs": orcs.troops
"""
FORD_GAME = ["", "10", "90"]
# The Orcs lose by 60, which costs them 60%.
FORD_REPORTS = {"Orcs": 120}


class ChangedPast(FolderTest):
    def begin(self, script: str, lines: list[str]) -> None:
        self.write("game.fray", script)
        self.play(lines)
        self.before = self.read("game.journal")

    def assert_noticed(self, script: str, pattern: str) -> None:
        self.write("game.fray", script)
        self.assertRegex(self.play([""], status=1).stderr, pattern)
        for command in ("run", "odds"):
            self.assertRegex(self.fray(command, "game.fray", "--journal", "game.journal", status=1).stderr, pattern)
        self.assertEqual(self.read("game.journal"), self.before)

    def test_a_rating_that_leaves_the_losses_the_same(self) -> None:
        self.begin(VALLEY, ["84", "", "76", "25"])
        self.assert_noticed(VALLEY.replace("rating: 73", "rating: 78"), r"(?s)Rating +73.*Rating +78")

    def test_a_rating_between_two_rolls(self) -> None:
        self.begin(VALLEY, ["84", "", "76"])
        self.assert_noticed(VALLEY.replace("rating: 73", "rating: 123"), r"(?s)Rating +73.*Rating +123")

    def test_an_override_at_the_end(self) -> None:
        self.begin(VALLEY, VALLEY_GAME)
        self.assert_noticed(VALLEY + "override rule wounded_among = 0\n", "14 dead and 15 wounded")

    def test_something_that_was_never_shown(self) -> None:
        self.begin(TREASURY, ["4"])
        self.assert_noticed(TREASURY.replace("10 *", "20 *"), "`gold` was 140. Now it is 180")

    def test_a_variable_that_is_renamed_as_well(self) -> None:
        self.begin(TREASURY, ["4"])
        self.assert_noticed(TREASURY.replace("gold", "coins").replace("100", "900"), "`gold` was 140. Now it is 940")
        self.write("game.fray", TREASURY.replace("gold", "coins"))
        self.assertEqual(self.play([]).stderr, "")

    def test_an_army_that_has_not_fought(self) -> None:
        reserve = 'army rear "Reserve" { troops: 50 }\n'
        self.begin(reserve + TREASURY, ["4"])
        self.assert_noticed(TREASURY, "the number of armies was 1. Now it is 0")
        self.assert_noticed(reserve.replace("rear", "spare").replace("50", "5000") + TREASURY, "Now it is 5000")

    def test_a_file_that_the_script_uses(self) -> None:
        self.write("house.fray", "use war_machine\noverride modifier high_ground: 21\n")
        script = VALLEY + 'use "house.fray"\n'
        self.begin(script, VALLEY_GAME)
        self.write("house.fray", "use war_machine\noverride modifier high_ground: 22\n")
        self.assert_noticed(script, r"(?s)\+21.*\+22")

    def test_what_was_added_becomes_the_past(self) -> None:
        self.begin(TREASURY, ["4", "11"])
        self.begin(TREASURY + "gold += 5\nlet weather = d8\nlet wind = d8\n", ["3"])
        self.assert_noticed(TREASURY + "gold += 6\nlet weather = d8\nlet wind = d8\n", "`gold` was 145")

    def test_what_is_still_to_come_may_change(self) -> None:
        self.begin(TREASURY + 'report "Gold": gold + 1\n', ["4"])
        self.write("game.fray", TREASURY + 'report "Gold": gold + 2\n')
        self.assertEqual(self.play(["11"]).stderr, "")
        self.assertEqual(self.results(), {"Gold": 142})

    def test_accepting_an_edit_keeps_the_dice_and_the_old_game(self) -> None:
        self.begin(VALLEY, VALLEY_GAME)
        self.write("game.fray", VALLEY.replace("rating: 73", "rating: 74") + 'report "Margin": battle.margin\n')
        self.play(["yes"])
        self.assertEqual(self.results(), VALLEY_REPORTS | {"Margin": 21})
        self.assertEqual(self.read("game-before-edit.journal"), self.before)

    def test_the_game_can_go_on_without_the_edit(self) -> None:
        self.begin(VALLEY, VALLEY_GAME[:3])
        self.write("game.fray", VALLEY.replace("rating: 73", "rating: 123"))
        self.assertIn("fray play game.journal", self.play([""], status=1).stdout)
        self.fray("play", "game.journal", stdin="03\n")
        self.assertEqual(reports_of(self.json("run", "game.journal")), VALLEY_REPORTS)


class KeptFiles(FolderTest):
    def test_a_roster_that_the_game_saved_over(self) -> None:
        self.write("game.fray", FROM_A_ROSTER)
        self.write("forces.csv", FORCES)
        self.play(FORD_GAME, "--save-roster", "forces.csv")
        self.assertIn("Orcs,120", self.read("forces.csv"))
        self.assertEqual(self.results(), FORD_REPORTS)
        self.assertIn("journal's copy of forces.csv", self.play([]).stdout)

    def test_a_roster_edited_by_hand(self) -> None:
        self.write("game.fray", FROM_A_ROSTER)
        self.write("forces.csv", FORCES + "Reserve,50,50\n")
        self.play(FORD_GAME)
        self.write("forces.csv", FORCES + "Reserve,60,50\n")
        self.assertRegex(self.play([]).stdout, r"(?s)journal's copy.*`reserve.troops` was 50. Now it is 60.*second")
        self.write("forces.csv", FORCES + "Reserve,60,50\nLate,10,10\n")
        self.write("game.fray", FROM_A_ROSTER + "say late.troops\n")
        self.assertIn("forces.csv is not as it was", self.play([""], status=1).stdout)

    def test_from_another_folder(self) -> None:
        self.write("war/game.fray", FROM_A_ROSTER)
        self.write("war/week1.csv", FORCES)
        words = ["--set", "roster=war/week1.csv", "--journal", "war/game.journal"]
        self.fray("play", "war/game.fray", *words, stdin="\n10\n")
        self.folder /= "war"
        # The path that was typed now leads here, and must not be followed.
        self.write("war/week1.csv", FORCES.replace("300", "900"))
        self.assertEqual(self.play(["90"]).stderr, "")
        self.assertEqual(self.results(), FORD_REPORTS)

    def test_with_nothing_but_the_journal(self) -> None:
        self.write("game.fray", FROM_A_ROSTER)
        self.write("forces.csv", FORCES)
        self.write("house.fray", 'after battle { report "House": true }\n')
        self.play(FORD_GAME[:2], "--with", "house.fray")
        self.write("elsewhere/sent.journal", self.read("game.journal"))
        self.folder /= "elsewhere"
        self.fray("play", "sent.journal", stdin="90\n")
        self.assertEqual(reports_of(self.json("run", "sent.journal")), FORD_REPORTS | {"House": True})

    def test_a_block_of_files_torn_at_every_line(self) -> None:
        self.write("game.fray", TREASURY)
        self.play(["4", "11"])
        before = self.read("game.journal")
        self.write("game.fray", TREASURY + 'report "Sum": gold + d8\n')
        self.play([])
        block = self.read("game.journal").removeprefix(before)
        self.assertIn("\nend\n", block)
        for size in range(1, block.index("\nend\n") + 3, 7):
            with self.subTest(torn=block[:size]):
                self.write("game.journal", before + block[:size])
                self.assertEqual(self.play(["2"]).stderr, "")
                self.assertEqual(self.results(), {"Sum": 142})


class FormatOne(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(ROOT / "tests/journals/war_machine.fray", self.folder / "game.fray")
        self.lines = (ROOT / "tests/journals/war_machine.journal").read_text().splitlines()

    def test_it_is_carried_forward_with_every_line(self) -> None:
        self.write("game.journal", "\n".join(self.lines[:-3]) + "\n")
        self.play(["30", "yes"])
        carried = self.read("game.journal").splitlines()
        self.assertEqual(carried[: len(self.lines) - 3], ["Fray journal 2", *self.lines[1:-3]])
        self.assertEqual(reports_of(self.json("run", "game.journal"))["Margin"], 22)

    def test_run_leaves_it_as_it_is(self) -> None:
        self.write("game.journal", "\n".join(self.lines) + "\n")
        self.results()
        self.assertEqual(self.read("game.journal").splitlines(), self.lines)

    def test_it_needs_its_script(self) -> None:
        self.write("game.journal", "\n".join(self.lines) + "\n")
        self.assertIn("Name the script", self.fray("run", "game.journal", status=1).stderr)

    def test_a_game_that_leaned_on_a_fault_since_mended(self) -> None:
        # When this was played, taking a 6 took both, so the second roll was of one die.
        self.write("game.fray", "let first = d4\nlet left = [6, 6, 5] - [6]\nsay (left.count)d6\n")
        old = 'Fray journal 1\nscript "game.fray"\nseed 1\n\nroll "Roll" d4 = 2 typed\nroll "Roll" d6 = 3 typed\n'
        self.write("game.journal", old)
        self.assertRegex(self.play([""], status=1).stderr, r"(?s)game.journal:6:.*2d6")
        self.assertEqual(self.read("game.journal"), old)
