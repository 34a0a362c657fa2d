"""Saving a roster loses nothing that was read, nor the file that it replaces."""

import re

from support import ROOT, reports_of
from table import FolderTest

READ = 'use war_machine\nextend army { pay: Number = 0, code = "" }\nuse "forces.csv"\n'


class SavingCase(FolderTest):
    def turn(self, script: str, roster: str | None = None) -> str:
        """Runs the script, saves over forces.csv, and gives that without its byte-order mark and CRs."""
        if roster is not None:
            self.write("forces.csv", roster)
        self.remarks = self.fray("run", "-e", script, "--save-roster", "forces.csv").stderr
        return self.read("forces.csv").removeprefix("\ufeff").replace("\r\n", "\n")

    def value(self, expression: str, prelude: str = READ) -> object:
        return reports_of(self.json("run", "-e", f'{prelude}report "It": {expression}'))["It"]


class WhatWasRead(SavingCase):
    def test_titles_ids_and_unchanged_cells(self) -> None:
        roster = (
            "The Northern War,,,\n,,,\nId,Unit name,Troops (men),Mounted\n"
            "NW-2,Orcs,300,25 %\n,,,\n'007,Elves,1 200,-\n"
        )
        self.assertEqual(self.turn(READ + "nw_2.troops -= 1", roster), roster.replace("300", "299"))

    def test_a_row_of_totals_is_no_army_and_is_summed_afresh(self) -> None:
        roster = 'Name,Troops,Rating,Pay\nOrcs,"1,200",70,1.5\nElves,40,80,2\nTotal:,"1,240",75,3.5\n\n'
        saved = self.turn(READ + "orcs.troops -= 200; army levy { troops: 5, pay: 1 }", roster)
        self.assertTrue(saved.endswith("levy,5,,1\nTotal:,1045,75,4.5\n"), saved)
        self.assertEqual(self.value("armies.count"), 3)

    def test_comments_and_ruled_lines(self) -> None:
        roster = "|Name|Troops|\n|---|---|\n|# north||\n|Orcs|300|\n|Elves|40|\n|All forces|340|\n|Note: in May||\n"
        self.turn(READ + "orcs.troops -= 1", roster)
        self.assertRegex(self.turn(READ), r"(?s)---.*# north.*All forces\|339.*Note: in May")
        self.assertEqual(self.value("armies.count"), 2)

    def test_a_date_that_has_just_gone_by(self) -> None:
        roster = "Name,Troops,Due\nOrcs,1,in -1 days\nElves,1,\n"
        self.assertEqual(self.turn('extend army { due: Day = 0 }; use "forces.csv"', roster), roster)

    def test_an_army_called_total(self) -> None:
        self.turn('army total "Total" { troops: 5 }')
        self.assertEqual(self.value("total.troops"), 5)

    def test_heroes(self) -> None:
        script = 'extend army { general: Hero = none }\nuse "forces.csv"\nhero grush { army: orcs }\nhero ila { }\n'
        saved = self.turn(script + "elves.general = ila", "Name,Troops,General\nOrcs,1,Grush\nElves,2,\n")
        self.assertEqual(saved, "Name,Troops,General\nOrcs,1,Grush\nElves,2,ila\n")
        self.assertIs(self.value("orcs.general == grush and elves.general == ila", script), True)

    def test_the_sheets_own_decimal_mark(self) -> None:
        # The fourth place shows that the mark does not part thousands.
        for row, saved in ("Name;Pay\nOrcs;1,5", "1,1250"), ("Name,Pay\nOrcs,1.5", "1.1250"):
            with self.subTest(row):
                self.assertIn(saved, self.turn(READ + "orcs.pay *= 75%", row))
                self.assertEqual(self.value("orcs.pay"), 1.125)

    def test_no_figure_is_left_with_three_places(self) -> None:
        # LibreOffice in German reads 0.125 as 125.
        saved = self.turn(READ, "Name,Troops,Pay\nOrcs,1,0.125\nElves,1,1234.125\n")
        self.assertEqual(saved, "Name,Troops,Pay\nOrcs,1,0.1250\nElves,1,1234.1250\n")

    def test_the_separator(self) -> None:
        for separator in ",;\t|":
            roster = "Name,Troops\nOrcs,300\n".replace(",", separator)
            self.assertEqual(self.turn(READ, roster), roster)

    def test_what_a_spreadsheet_would_change_is_guarded(self) -> None:
        for text in ("007", "3-4", "1/2", "1e5", "12:30", "TRUE", "1.10", "March 3", "50%"):
            with self.subTest(text):
                saved = self.turn(READ + f'orcs.code = "{text}"', "Name,Troops,Code\nOrcs,1,\n")
                self.assertIn(f"Orcs,1,'{text}\n", saved)
                self.assertEqual(self.value("orcs.code"), text)

    def test_a_share_is_not_left_to_become_a_date(self) -> None:
        saved = self.turn(READ + "orcs.pay = 1/3", "Name,Troops,Mounted,Pay\nOrcs,300,100/300,\n")
        self.assertNotRegex(saved, r",\d+/\d+")
        self.assertIs(self.value("orcs.mounted == 1/3 and orcs.pay == 1/3"), True)

    def test_an_army_is_enlisted_once(self) -> None:
        script = READ + "after enlist { army.pay += 100 }\n"
        self.turn(script, "Name,Troops\nOrcs,300\n")
        self.write("forces.csv", self.turn(script) + "Elves,40\n")
        self.assertEqual(self.value('"{orcs.pay} and {elves.pay}"', script), "100 and 100")

    def test_what_was_never_given_is_still_missed_next_turn(self) -> None:
        self.turn("use war_machine\narmy orcs { troops: 1, leader_level: 1 }\narmy elves { troops: 1 }")
        refusal = self.fray("run", "-e", READ + 'battle "Ford": orcs attacks elves', status=1).stderr
        self.assertRegex(refusal, "(?i)elves goes into battle with neither a rating")

    def test_a_field_or_modifier_that_the_script_hides(self) -> None:
        script = 'use war_machine\nextend army { wounded = "few" }\nmodifier ambush: +1\nuse "forces.csv"\n'
        changes = "orcs.built_in_wounded = 9; orcs has ambush, built_in_ambush"
        self.turn(script + changes, "Name,Troops,Wounded\nOrcs,300,many\n")
        asked = '"{orcs.wounded} {orcs.built_in_wounded} {orcs has ambush} {orcs has built_in_ambush}"'
        self.assertEqual(self.value(asked, script), "many 9 true true")

    def test_no_armies(self) -> None:
        self.assertEqual(self.turn("use war_machine"), "Name,Troops\n")


class ReplacedFiles(SavingCase):
    def test_each_is_kept_and_named(self) -> None:
        self.write("forces.csv", "Name,Troops\nOrcs,300\n")
        for _ in range(3):
            before = self.read("forces.csv")
            self.turn(READ + "orcs.troops -= 1")
            (name,) = re.findall(r"is now in (\S+)\.\n", self.remarks)
            self.assertEqual(self.read(name), before)
        self.assertEqual(len(self.files()), 4)

    def test_an_unrelated_file(self) -> None:
        self.turn("army orcs { troops: 1 }", "My accounts\n")
        self.assertEqual(self.read("forces-before.csv"), "My accounts\n")

    def test_nothing_is_kept_if_nothing_changes(self) -> None:
        for _ in range(2):
            self.turn("army orcs { troops: 1 }")
        self.assertEqual(self.files(), ["forces.csv"])


class ReleasedRosters(FolderTest):
    """Every later version must read these. Never write them again: add new ones beside them."""

    def test_each_gives_what_it_was_saved_from(self) -> None:
        folder = ROOT / "tests" / "rosters"
        rosters = sorted(folder.glob("*.csv"))
        self.assertGreaterEqual(len(rosters), 4)
        for roster in rosters:
            with self.subTest(roster.name):
                run = self.json("run", str(folder / "border.fray"), "--set", f"roster={roster}")
                self.assertEqual(
                    list(reports_of(run).values()),
                    [
                        "336 men, 0 wounded, 0 miles from Otter Ford", "007, 1.125, 0.3333, -15, Clan Host", 150,
                        "243 men, 0 wounded, 0 miles from Otter Ford", "=South, 1.5, 0.25, -30, ", 0,
                    ],
                )
