"""Reading armies from a spreadsheet with `use`, and writing them back with --save-roster."""

import csv
import io
import tempfile
import unittest
import zipfile
from pathlib import Path
from typing import Any

from support import errors_of, fray, fray_json, reports_of

PRELUDE = 'use war_machine\nuse "forces.csv"\n'


class RosterCase(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.roster = self.folder / "forces.csv"

    def write(self, content: str | bytes) -> None:
        self.roster.write_bytes(content.encode() if isinstance(content, str) else content)

    def values(self, *expressions: str, prelude: str = PRELUDE) -> list[Any]:
        script = prelude + "".join(f'report "{i}": {expression}\n' for i, expression in enumerate(expressions))
        return list(reports_of(fray_json("run", "-", stdin=script, cwd=self.folder)).values())

    def refusal(self, script: str = PRELUDE) -> str:
        done = fray("run", "-", stdin=script, cwd=self.folder)
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stderr

    def save(self, script: str, *options: str) -> list[dict[str, str]]:
        fray_json("run", "-", "--save-roster", "forces.csv", *options, stdin=script, cwd=self.folder)
        with self.roster.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


class Reading(RosterCase):
    def test_layout_makes_no_difference(self) -> None:
        layouts = [
            "Name,Troops\nOrcs,300\nElves,40\n",
            "Name;Troops\nOrcs;300\nElves;40",
            "Name\tTroops\nOrcs\t300\nElves\t40\n",
            "\ufeffName,Troops\r\nOrcs,300\r\nElves,40\r\n",
            "The war, so far; turn 3\n\nName,Troops\n,\nOrcs,300\n\nElves,40\n,\n",
            'TROOPS , name\n"300","Orcs"\n 40 , Elves \n',
            ",Name,Troops,\n,Orcs,300,\n,Elves,40,\n",
            "Name|Troops|\nOrcs|300|\nElves|40|\n",
            "| Name | Troops |\n|---|---|\n| Orcs | 300 |\n| Elves | 40 |\n",
            "Unit Name,Troops (men)\nOrcs,300\nElves,40\n",
            "Player name,Army name*,Troops:\nAna,Orcs,300\nBen,Elves,40\n",
            "Name: the war,\nName,Troops [at muster]\n⚔️ Orcs,3E+02\nElves,4.0e1\n",
        ]
        for layout in layouts:
            with self.subTest(layout=layout):
                self.write(layout)
                self.assertEqual(self.values("armies.count", "orcs.troops", "elves.name"), [2, 300, "Elves"])

    def test_a_param_can_name_the_roster(self) -> None:
        self.write("Name,Troops\nOrcs,300\n")
        script = 'param roster = "absent.csv"\nuse roster\nreport "Orcs": orcs.troops\n'
        run = fray_json("run", "-", "--set", "roster=forces.csv", stdin=script, cwd=self.folder)
        self.assertEqual(reports_of(run), {"Orcs": 300})

    def test_names_are_checked(self) -> None:
        self.write("Name,Troops\nLegion,300\n")
        self.assertIn("`legion`", self.refusal(PRELUDE + "say legon.troops\n"))

    def test_headers_enum_cells_and_identifiers_are_read_as_names(self) -> None:
        self.write("Name,Rating,Class,Leader-Level\nKing's Own,1,BELOW AVERAGE,7\n1st Foot,2,,\nÉlan’s Men,3,,\n")
        self.assertEqual(
            self.values("kings_own.class", "kings_own.leader_level", "army_1st_foot.rating", "élans_men.rating"),
            ["below_average", 7, 2, 3],
        )

    def test_an_id_column_sets_the_identifier(self) -> None:
        self.write("Id,Name,Troops\nVan,Levy,1\n2,Levy,2\n,Rear Guard,3\n")
        self.assertEqual(self.values("van.name", "army_2.troops", "rear_guard.troops"), ["Levy", 2, 3])

    def test_an_empty_cell_keeps_the_default(self) -> None:
        self.write("Name,Troops,Move,Rating\nOrcs,300,,\n")
        self.assertEqual(self.values("orcs.move", "given(orcs.rating)"), [90, False])

    def test_ways_to_write_a_cell(self) -> None:
        spellings = [
            ("Troops", 4500, ["4500", "4,500", "4 500", "4\u00a0500"]),
            ("Mounted", 0.2, ["20%", "20 %", "100/500", "0,2", "0.2"]),
            ("Leader_bonus", -2, ["-2", "\u22122"]),
            ("Merciful", True, ["yes", "Yes", "TRUE", "T", "y", "✓", "WAHR"]),
            ("Merciful", False, ["no", "FALSE", "F", "n", "-"]),
            ("Move", 90, ["-", "–", ""]),
        ]
        for column, value, cells in spellings:
            for cell in cells:
                with self.subTest(cell=cell):
                    self.write(f'Name,{column}\nOrcs,"{cell}"\n')
                    self.assertEqual(self.values(f"orcs.{column.lower()}"), [value])

    def test_a_heading_with_a_remark_is_its_field(self) -> None:
        for heading in ("Rating (BR)", "Rating [BR]", "Rating*", "Rating:", "Rating - base", "RATING?", "Rating\nBR"):
            with self.subTest(heading):
                self.write(f'Name,"{heading}"\nOrcs,83\n')
                self.assertEqual(self.values("orcs.rating"), [83])

    def test_the_log_says_how_such_a_heading_was_read(self) -> None:
        self.write("Name,Move (miles),Weapons (description)\nOrcs,18,pikes\n")
        self.assertIn('with "Move (miles)" as `move`\n', fray("run", "-", stdin=PRELUDE, cwd=self.folder).stdout)
        self.assertEqual(self.values("orcs.weapons_description"), ["pikes"])

    def test_an_army_is_a_total_only_if_it_adds_up(self) -> None:
        for troops, armies in (340, 2), (341, 3):
            self.write(f"Name,Troops\nOrcs,300\nElves,40\nTotal War,{troops}\n")
            self.assertEqual(self.values("armies.count"), [armies])
        self.write("Name,Troops\nOrcs,300\nElves,40\nNorth total,340\nMen,5\n")
        self.assertIn("looks like a sum", self.refusal())

    def test_a_column_of_percentages_needs_no_signs(self) -> None:
        self.write("Name,Mounted (%)\nOrcs,25\nElves,50%\n")
        self.assertEqual(self.values("orcs.mounted", "elves.mounted"), [0.25, 0.5])

    def test_a_script_can_choose_its_columns(self) -> None:
        self.write("Kind,Strength,Troops\nOrcs,300,many\n")
        prelude = 'use "forces.csv" { name: "Kind", troops: "Strength" }\n'
        self.assertEqual(self.values("orcs.troops", "orcs.column_troops", prelude=prelude), [300, "many"])

    def test_other_cells_settle_a_doubtful_mark(self) -> None:
        sheets = {
            "Name;Troop level\nOrcs;1.500\nElves;2,25\n": 1500,
            "Name;Troop level\nOrcs;1.500\nElves;2.25\n": 1.5,
            "Name;Troop level\nOrcs;1,125\n": 1.125,
        }
        for sheet, value in sheets.items():
            with self.subTest(sheet):
                self.write(sheet)
                self.assertEqual(self.values("orcs.troop_level"), [value])

    def test_an_unknown_column_is_text(self) -> None:
        self.write("Name,Home Town\nOrcs,007\nElves,\n")
        self.assertEqual(self.values("orcs.home_town", "elves.home_town"), ["007", ""])


class Mistakes(RosterCase):
    def test_a_figure_under_another_heading_is_not_passed_over(self) -> None:
        for headings, meant in ("Men,Rating", "Troops"), ("Troops,BR", "Rating"):
            self.write(f"Name,{headings}\nOrcs,300,80\n")
            self.assertIn(f"Head this one {meant}", self.refusal('use war_machine\nuse "forces.csv"\n'))

    def test_a_battle_without_a_figure_lists_the_columns_that_were_not_understood(self) -> None:
        for headings, lack in ("Spears,Rating", "troops were never given"), ("Troops,Quality", "neither a rating"):
            self.write(f"Name,{headings},Notes\nOrcs,300,80,\nElves,40,90,\n")
            refusal = self.refusal(PRELUDE + 'battle "Ford": orcs attacks elves\n')
            self.assertRegex(refusal, f'(?s){lack}.*"(Spears|Quality)" and "Notes"')

    def test_headings_that_could_mean_two_things(self) -> None:
        cases = {
            "Name,Move (road),Move (field)": "both",
            "Old name,New name,Troops": "both",
            "Name,Men,Troops (ready)": "both",
            "Name,Men,Troops (lost)": "Head this one Troops",
            "Name,Troops (hundreds),Rating": "does not scale",
        }
        for headings, words in cases.items():
            with self.subTest(headings):
                self.write(f"{headings}\nOrcs,3,8\n")
                self.assertIn(words, self.refusal())

    def test_a_point_in_a_semicolon_sheet(self) -> None:
        self.write("Name;Troop level\nOrcs;1.500\n")
        self.assertIn("1.500", self.refusal())

    def test_a_wrong_or_ambiguous_cell_names_its_row_and_column(self) -> None:
        cells = [
            ("Troops", "many"), ("Troops", "12.5"), ("Troops", "4.500"), ("Troops", "#REF!"),
            ("Troops", "9" * 20), ("Troop level", "1,500"), ("Mounted", "1/0"), ("Merciful", "maybe"),
            ("Kin", "Elfs"), ("Modifiers", "high_grund"), ("Foes beaten", "nobody"),
        ]
        for column, cell in cells:
            with self.subTest(cell=cell):
                self.write(f'A title\n\nName,{column}\nElves,\nOrcs,"{cell}"\n')
                [(file, _, words)] = errors_of(self.refusal())
                self.assertEqual(file, "forces.csv")
                self.assertIn(f'row 5, column "{column}"', words)

    def test_a_cell_with_line_breaks_is_still_one_row(self) -> None:
        self.write('Name,Notes,Troops\nElves,"one\ntwo",1\nOrcs,,many\n')
        self.assertIn('row 3, column "Troops"', self.refusal())

    def test_a_misspelt_column(self) -> None:
        self.write("Name,Ratng\nOrcs,80\n")
        self.assertIn("`rating`", self.refusal())

    def test_two_rows_with_one_identifier(self) -> None:
        self.write("Name\nOld Guard\nold-guard\n")
        self.assertRegex(self.refusal(), "row 3.*`old_guard`")

    def test_a_cell_beyond_the_headings(self) -> None:
        self.write("Name,Troops\nOrcs,4,500\n")
        self.assertIn("row 2, column 3", self.refusal())

    def test_no_header(self) -> None:
        for content in ("", "Army,Troops\nOrcs,300\n"):
            self.write(content)
            self.assertIn("Name", self.refusal())

    def test_with_no_name_column_the_headings_are_listed(self) -> None:
        self.write("Kind,Troops\nOrcs,300\n")
        self.assertRegex(self.refusal(), r'"Kind" and "Troops".*`use "forces.csv" \{ name: "Kind" \}`')

    def test_a_systems_own_check_points_at_the_row(self) -> None:
        self.write("Name,Mounted\nElves,20%\nOrcs,20\n")
        self.assertEqual([error[:2] for error in errors_of(self.refusal())], [("forces.csv", 3)])

    def test_other_encodings(self) -> None:
        for encoding in ("cp1252", "utf-16"):
            self.write("Name,Troops\nKönigsgarde,300\n".encode(encoding))
            self.assertIn("not UTF-8", self.refusal())

    def test_a_workbook(self) -> None:
        workbook = io.BytesIO()
        with zipfile.ZipFile(workbook, "w") as archive:
            archive.writestr("xl/workbook.xml", "<workbook/>")
        self.write(workbook.getvalue())
        self.assertIn("workbook", self.refusal())
        self.roster.rename(self.folder / "forces.xlsx")
        self.assertIn("workbook", self.refusal('use "forces.xlsx"\n'))


class Saving(RosterCase):
    def test_headings_with_no_letters_keep_their_own_cells(self) -> None:
        self.write("Name,#,2\nOrcs,first,second\n")
        [orcs] = self.save('use "forces.csv"\n')
        self.assertEqual((orcs["#"], orcs["2"]), ("first", "second"))

    def test_columns_are_kept_and_worked_out_fields_stay_empty(self) -> None:
        self.write("Notes,Name,Rating,Troops\nfirst,Orcs,,300\n,Elves,80,40\n")
        rows = self.save(PRELUDE + "orcs.troops -= 1\n")
        self.assertEqual(
            [list(row.items()) for row in rows],
            [[("Notes", "first"), ("Name", "Orcs"), ("Rating", ""), ("Troops", "299")],
             [("Notes", ""), ("Name", "Elves"), ("Rating", "80"), ("Troops", "40")]],
        )

    def test_formulas_stay_text_and_read_back_unchanged(self) -> None:
        texts = ["=1+1", "+1", "-2", "@SUM(A1)", "'=x", "'tis", " =x", "\t=x", 'a "b", c; d', "(none)", "one\ntwo"]
        quoted = [text.replace('"', '\\"').replace("\n", "\\n") for text in texts]
        extension = 'extend army { note = "" }\n'
        declarations = "".join(f'army a{i} "{text}" {{ note: "{text}" }}\n' for i, text in enumerate(quoted))
        self.save(extension + declarations)
        prelude = extension + 'use "forces.csv"\n'
        for row in self.save(prelude):
            for cell in row.values():
                self.assertNotRegex(cell, r"^\s*[-=+@]")
        for field in ("name", "note"):
            self.assertEqual(self.values(*[f"a{i}.{field}" for i in range(len(texts))], prelude=prelude), texts)

    def test_numbers_come_back_exactly(self) -> None:
        self.save("use war_machine\narmy orcs { mounted: 1/3, troop_level: 1.125, leader_bonus: -2 }\n")
        self.assertEqual(
            self.values("orcs.mounted == 1/3", "orcs.troop_level == 9/8", "orcs.leader_bonus"), [True, True, -2]
        )

    def test_a_modifier_keeps_its_days_left(self) -> None:
        self.save('use war_machine\narmy orcs { }\norcs has "Fever" -5 for 2 weeks\nwait 10 days\n')
        self.assertEqual(self.values("modifier_total(orcs)", prelude=PRELUDE + "wait 3 days\n"), [-5])
        self.assertEqual(self.values("modifier_total(orcs)", prelude=PRELUDE + "wait 4 days\n"), [0])

    def test_armies_of_one_name_stay_apart(self) -> None:
        self.save('use war_machine\nfor i in 1..3 { let levy = new army "Levy" { troops: i } }\n'
                  "armies[1].foes_beaten = [armies[3]]\n")
        self.assertEqual(self.values("armies.count", "armies[1].foes_beaten[1].troops"), [3, 3])

    def test_a_disbanded_army_is_left_out(self) -> None:
        self.write("Name,Troops\nOrcs,300\nElves,40\n")
        rows = self.save(PRELUDE + "orcs.absorb(elves)\n")
        self.assertEqual([(row["Name"], row["Troops"]) for row in rows], [("Orcs", "340")])

    def test_a_failed_run_leaves_the_roster_alone(self) -> None:
        self.write("Name,Troops\nOrcs,300\n")
        script = PRELUDE + 'orcs.troops = 1\nerror("stop")\n'
        self.assertEqual(fray("run", "-", "--save-roster", "forces.csv", stdin=script, cwd=self.folder).returncode, 1)
        self.assertEqual(self.roster.read_text(), "Name,Troops\nOrcs,300\n")

    def test_it_does_not_write_over_a_script(self) -> None:
        script = self.folder / "war.fray"
        script.write_text("army orcs { }\n")
        self.assertNotEqual(fray("run", script, "--save-roster", script).returncode, 0)
        self.assertEqual(script.read_text(), "army orcs { }\n")


if __name__ == "__main__":
    unittest.main()
