"""Maps in rosters, and `allot` at the table and in a journal."""

import unittest

from support import reports_of
from table import FolderTest

UNITS = 'enum Unit { infantry, tank, bomber "Heavy bomber" }\n'
STACKS = UNITS + 'extend army { units: [Unit: Int] = [:] }\nuse "forces.csv"\n'
LOSSES = (
    UNITS
    + """army red "Red Host" { troops: 1 }
report "Dead": allot("Which units die?", 3, [infantry: 5, tank: 2, bomber: 1], army: red)
"""
)


class Rosters(FolderTest):
    def value(self, script: str, expression: str) -> object:
        return reports_of(self.json("run", "-e", f'{script}report "It": {expression}'))["It"]

    def save(self, script: str) -> str:
        self.fray("run", "-e", script, "--save-roster", "forces.csv")
        return self.read("forces.csv").removeprefix("\ufeff").replace("\r\n", "\n")

    def test_headings_as_people_write_them(self) -> None:
        for headings in ("Infantry,Tank,Bomber", "INFANTRY (bns),Tanks,Heavy Bomber", "Units infantry,tank,bombers",
                         "Infantry,Tanks,Heavy bombers"):
            with self.subTest(headings):
                self.write("forces.csv", f'Name,{headings}\nRed,"1,200",-,2\n')
                self.assertEqual(self.value(STACKS, "red.units"), "infantry: 1200, Heavy bomber: 2")

    def test_what_could_be_misread_is_refused(self) -> None:
        script = STACKS + "extend army { loads: [Text: Number] = [:], share = 0.5 }"
        for sheet, complaint in (
            ("Name,Bombrs\nRed,2\n", "Did you mean `bomber`?"),
            ("Name;Share;Loads\nRed;0,25;oats: 1.500\n", "could be thousands or a decimal"),
        ):
            with self.subTest(sheet):
                self.write("forces.csv", sheet)
                self.assertIn(complaint, self.fray("run", "-e", script, status=1).stderr)

    def test_the_whole_map_in_one_cell(self) -> None:
        for cell in ("tank: 3; infantry: 6", '"infantry: 6, tank: 3"', '"[infantry: 6, tank: 3]"'):
            with self.subTest(cell):
                self.write("forces.csv", f"Name,Units\nRed,{cell}\n")
                self.assertEqual(self.value(STACKS, "red.units"), "infantry: 6, tank: 3")

    def test_saving_keeps_cells_and_adds_the_keys_that_it_needs(self) -> None:
        self.write("forces.csv", "Name,Troops,Tanks\nRed,9,1 200\nBlue,4,\nGreen,1,1\n")
        saved = self.save(STACKS + "blue.units[bomber] = 2; green.units = [:]")
        self.assertEqual(saved, "Name,Troops,Tanks,Bomber\nRed,9,1 200,0\nBlue,4,,2\nGreen,1,0,0\n")

    def test_a_first_save_has_a_column_for_each_key(self) -> None:
        saved = self.save(UNITS + "extend army { units: [Unit: Int] = [:] }\narmy red { troops: 1, units: [tank: 3] }")
        self.assertEqual(saved, "Name,Troops,Infantry,Tank,Bomber\nred,1,0,3,0\n")

    def test_every_kind_of_map_comes_back(self) -> None:
        script = (
            UNITS
            + """extend army {
              units = [tank: 2], lost: [Unit: Number] = [:], banner: [Unit: Text] = [:], motto = [tank: "On"]
              notes: [Text: [Int]] = [:], grudge: [Army: Int] = [:], guard: [Unit: Army] = [:]
            }
            use "forces.csv"
            """
        )
        self.write("forces.csv", "Name,Troops\nRed,1\nBlue,1\n")
        changes = """red.units = [:]; red.lost[tank] = 1/3; red.banner = [tank: "", bomber: "=A1"]; red.motto = [:]
            red.notes = ["a: b; c": [1, 2], "": []]; red.grudge[blue] = -4; red.guard[tank] = blue
            """
        shown = '["{a.units} {a.lost} {a.banner} {a.motto} {a.notes} {a.grudge} {a.guard}" for a in armies]'
        before = self.value(script + changes, shown)
        self.save(script + changes)
        self.assertEqual(self.value(script, shown), before)

    def test_mistakes(self) -> None:
        two_maps = UNITS + 'extend army { units: [Unit: Int] = [:], lost: [Unit: Int] = [:] }\nuse "forces.csv"'
        untyped = UNITS + 'extend army { units = [unit: 1 for unit in Unit] }\nuse "forces.csv"'
        for script, roster, words in [
            (STACKS, "Name,Tank\nRed,many\n", '"many" is not a number'),
            (STACKS, "Name,Infantri\nRed,1\n", "Did you mean `infantry`?"),
            (STACKS, "Name,Tank,Tanks\nRed,1,2\n", 'both "Tank" and "Tanks"'),
            (STACKS, "Name,Units\nRed,3 tanks\n", "is not a key with its value"),
            (two_maps, "Name,Tank\nRed,1\n", 'head it "Units tank"'),
            (untyped, "Name,Tank\nRed,1\n", "`units: [Unit: Int] = [:]`"),
        ]:
            with self.subTest(words):
                self.write("forces.csv", roster)
                self.assertIn(words, self.fray("check", "-e", script, status=1).stderr)


class Allot(FolderTest):
    def answer(self, script: str, *lines: str) -> str:
        """Plays a new game, and gives its errors."""
        self.write("game.fray", script)
        (self.folder / "game.journal").unlink(missing_ok=True)
        return self.play([*lines, ""]).stderr

    def test_ways_to_type_it(self) -> None:
        for line in ("1 2 0", "1 inf, 2 tanks", "tank: 2, infantry: 1", "2 Tank and 1 i", "infantry 1 tank 2"):
            with self.subTest(line):
                self.assertEqual(self.answer(LOSSES, line), "")
                self.assertEqual(self.results(), {"Dead": "infantry: 1, tank: 2"})
        for line in ("", "inf"):
            self.answer(LOSSES, line)
            self.assertEqual(self.results(), {"Dead": "infantry: 3"})

    def test_names_with_numbers_in_them(self) -> None:
        script = 'report "Dead": allot("Who?", 3, ["Wing 1": 5, "Wing 2": 5])'
        for line in ("Wing 2 1, Wing 1 2", "2 wing 1, 1 wing 2"):
            self.answer(script, line)
            self.assertEqual(self.results(), {"Dead": "Wing 1: 2, Wing 2: 1"})

    def test_a_wrong_answer_changes_nothing(self) -> None:
        for line, words in [
            ("2 tanks", "that comes to 2, and it must come to 3\n  Give 1 more."),
            ("4 0 1", "Give 2 fewer."),
            ("3 tanks", "tank cannot take 3\n  Give it from 0 to 2."),
            ("4 -1 0", "tank cannot take -1"),
            ("1 inf 2 inf", "each name once"),
            ("3 guns", "does not say how many of each"),
        ]:
            with self.subTest(line):
                self.assertIn(words, self.answer(LOSSES, line, "0 2 1"))
                self.assertEqual(self.read("game.journal").count("\nanswer "), 1)
                self.assertEqual(self.results(), {"Dead": "tank: 2, Heavy bomber: 1"})

    def test_the_prompt_and_undo(self) -> None:
        self.write("game.fray", LOSSES)
        said = self.play(["odds", "inf", "undo", "1 1 1", ""]).stdout
        self.assertIn("Red Host: Which units die?  3 in all, from infantry: 5, tank: 2, Heavy bomber: 1", said)
        self.assertEqual(self.results(), {"Dead": "infantry: 1, tank: 1, Heavy bomber: 1"})

    def test_it_is_not_asked_without_a_choice(self) -> None:
        self.write("game.fray", 'for n in [0, 4] { say allot("Who?", n, [1: 2, 2: 2]) }\nsay allot("Who?", 1, [1: 5])')
        self.assertNotIn("Who?", self.play([""]).stdout)

    def test_an_edited_journal_or_script_is_noticed(self) -> None:
        self.answer(LOSSES, "0 2 1")
        journal = self.read("game.journal")
        self.write("game.journal", journal.replace("amounts 0 2 1", "amounts 0 3 0"))
        refused = self.fray("run", "game.fray", "--journal", "game.journal", status=1)
        self.assertIn("not one of the ways", refused.stderr)

        self.answer("let stores = [\"oats\": 4]\nconfirm(\"Go?\")\nconfirm(\"On?\")", "yes")
        self.write("game.fray", "let stores = [\"oats\": 5]\nconfirm(\"Go?\")\nconfirm(\"On?\")")
        self.assertIn('`stores["oats"]`', self.fray("run", "game.fray", "--journal", "game.journal", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
