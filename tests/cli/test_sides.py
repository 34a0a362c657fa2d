"""Battles with several armies a side: at the table, in the chart and the ledger, and in rosters."""

import unittest

from support import reports_of
from table import FolderTest, chances

CROSS = """use war_machine
army host "Red Host" { troops: 600, rating: 70 }
army guard "Guard" { troops: 500, rating: 70 }
army levy "Levy" { troops: 500, rating: 70 }
"""
GORGE = """use ogre_gate
army cranes { troops: 6_000 }
army tigers { troops: 3_000 }
army bandits { troops: 9_000 }
"""


class AtTheTable(FolderTest):
    def test_the_pause_shows_each_pair_and_changes_nothing(self) -> None:
        self.write("game.fray", CROSS + 'battle "Cross": host attacks [guard, levy]\nreport "Left": host.troops')
        said = self.play(["status"]).stdout
        self.assertRegex(said, r"(?s)Red Host, 300 +Guard, 500.*Red Host 2, 300 +Levy, 500.*Before the clash")
        self.assertRegex(said, r"Red Host +600")
        self.assertIn("Cross: Red Host attack Guard and Levy, 0 clashes so far", said)
        self.play(["", "50", "50", "50", "50", ""])
        self.assertEqual(self.results(), {"Left": 420})
        self.assertIn('troops "Red Host" 420, "Guard" 450, "Levy" 450', self.read("game.journal"))

    def test_a_ruling_can_bring_an_army_into_a_battle_of_two(self) -> None:
        self.write("game.fray", CROSS + 'battle "Cross": host attacks guard\nreport "Left": levy.troops')
        done = self.play(["levy.join_battle(levy)", "levy.join_battle(guard)", "", "50", "50", "50", "50", ""])
        self.assertIn("Levy is not in Cross", done.stderr)
        self.assertEqual(self.results(), {"Left": 450})

    def test_a_player_rolls_for_every_part_and_for_a_pooled_side(self) -> None:
        made = CROSS.replace('army host "Red Host"', 'let host = new army "Red Host"')
        self.write("game.fray", made + 'battle "Cross": host attacks [guard, levy] { clash }')
        self.assertEqual(self.play(["", "50", "50", ""], "--players", "Red Host").stdout.count("(typed)"), 2)
        (self.folder / "game.journal").unlink()
        self.write("game.fray", GORGE + 'battle "Gorge": [cranes, tigers] attacks bandits { clash }')
        self.assertEqual(self.play(["", "5", ""], "--players", "tigers").stdout.count("(typed)"), 1)


class Results(FolderTest):
    def test_the_chart_follows_an_army_that_joins(self) -> None:
        script = GORGE + 'battle "Gorge": cranes attacks bandits { clash; tigers.join_battle(cranes); clash }'
        events = self.json("run", "-e", script, "--rolls", "10,10,10,10")["events"]
        self.assertEqual([len(event["armies"]) for event in events if event["kind"] == "clash"], [2, 2, 3])

    def test_a_pooled_side_has_the_odds_of_one_army(self) -> None:
        def wins(side: str, change: str) -> float:
            script = f'{GORGE}{change}\nbattle "Gorge": {side} attacks bandits\nreport "Win": cranes in winners'
            (result,) = self.json("odds", "-e", script, "--exact")["results"]
            return chances(result, "Win")[True]

        self.assertAlmostEqual(wins("[cranes, tigers]", ""), wins("cranes", "cranes.troops = 9_000"), places=12)

    def test_the_campaign_ledger_counts_every_army_and_no_fugitive(self) -> None:
        script = CROSS + """use campaign
            let red = new Side "Red"
            let blue = new Side "Blue"
            host.side = red; guard.side = blue; levy.side = blue
            battle "Cross": host attacks [guard, levy] { clash }
            close_week
            report "Armies": armies.count
            report "Lost": "{red.past_weeks.lost} {blue.past_weeks.lost}"
            report "Other": abs(red.past_weeks.other) + abs(blue.past_weeks.other)
            """
        # One half loses by 95, and 30% of its men. The other wins by 5, which costs its foe 10%.
        reports = reports_of(self.json("run", "-e", script, "--rolls", "1,66,95,50"))
        self.assertEqual(reports, {"Armies": 4, "Lost": "90 50", "Other": 0})


class TargetColumn(FolderTest):
    def test_it_is_a_foe_if_it_names_armies(self) -> None:
        self.write("band.csv", "Name,Troops,Target\nOld Guard,1,Archers\nArchers,1,\n")
        self.fray("run", "-e", 'use "band.csv"; expect old_guard.target == archers', "--save-roster", "band.csv")
        self.fray("run", "-e", 'use "band.csv"; expect old_guard.target == archers')

    def test_and_is_otherwise_text(self) -> None:
        self.write("band.csv", "Name,Troops,Target\nOld Guard,1,the mill\nArchers,1,\n")
        for _ in range(2):
            script = 'use "band.csv"; expect old_guard.target == "the mill"'
            self.fray("run", "-e", script, "--save-roster", "band.csv")


if __name__ == "__main__":
    unittest.main()
