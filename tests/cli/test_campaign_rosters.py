"""Rosters that carry a campaign from one turn's script to the next."""

import unittest

import test_accounting
import test_rosters

MAP = """use campaign
let red = new Side "The Reds"
let blue = new Side "Blue"
let ash = new Place "Old Ash"
let birch = new Place "Birch"
road(ash, birch, 30)
"""
LOAD = MAP + 'use "forces.csv"\n'


class CampaignRosters(test_rosters.RosterCase):
    def test_miles_along_survive(self) -> None:
        self.save(MAP + "army a { troops: 5, place: ash }\na.march_to(birch)\nwait 1 day\n")
        self.assertEqual(self.values("a.miles_along", prelude=LOAD), [12])

    def test_column_order_does_not_matter(self) -> None:
        self.write("Name,Troops,Next place,Place\nA,5,birch,ash\n")
        self.assertEqual(self.values("a.next_place == birch", prelude=LOAD), [True])

    def test_loading_does_not_start_a_battle_again(self) -> None:
        roster = "Name,Troops,Rating,Side,Place\nNorth,2000,80,red,birch\nSouth,2000,80,blue,birch\n"
        rules = "use war_machine\n" + MAP + "override rule combat_roll = if army == north then 1 else 46\n"
        rules += "override rule rest_days = 4\n"
        test_accounting.TurnByTurn().compare(rules, roster, ["wait 1 day", "wait 1 day"])

    def test_defenders_are_met_in_the_same_order(self) -> None:
        turns = ["north.march_to(birch); wait 4 days; south.march_to(birch)", "wait 1 month"]
        test_accounting.TurnByTurn().compare("use war_machine" + test_accounting.MAP, test_accounting.MAP_ROSTER, turns)

    def test_a_title_row_that_starts_with_name(self) -> None:
        self.write("Name:,My campaign\n\nName,Troops\nOrcs,5\n")
        self.assertEqual(self.values("armies.count", "orcs.troops"), [1, 5])

    def test_a_subtotal_is_not_silently_an_army(self) -> None:
        self.write("Name,Troops\nOrcs,300\nTotal,300\nElves,40\n")
        self.assertIn("Total", self.refusal())

    def test_a_side_or_place_by_its_label(self) -> None:
        self.write("Name,Side,Place\nA,The Reds,Old Ash\n")
        self.assertEqual(self.values("a.side == red and a.place == ash", prelude=LOAD), [True])


if __name__ == "__main__":
    unittest.main()
