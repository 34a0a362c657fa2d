"""Seeded properties: nobody is gained or lost, and a war taken turn by turn through rosters ends as in one script."""

import csv
import os
import random
import re
import tempfile
import unittest
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from support import fray_json, reports_of

SEEDS = range(int(os.environ.get("FRAY_ACCOUNTING_SEEDS", "8")))
STRENGTH_ROWS = [0, 500, 1_000, 2_000, 4_500, 9_000, 18_000, 30_000, 50_000, 80_000, 100_000]
NAMES = ["north", "south", "east", "west"]


def run(script: str, *options: str | Path, cwd: Path | None = None) -> Any:
    return fray_json("run", "-", *options, stdin=script, cwd=cwd)


WAR_MACHINE_BATTLES = """
use war_machine
let tactics = [overrun, attack, envelop, trap, hold, withdraw]
rule muster = new army "Force" {
  troops: d(pick([3, 40, 5_000])), rating: d(150), merciful: d2 == 1, wounded: d6 - 1, dead: d6 - 1
}
rule heads(army: Army) = army.troops + army.wounded + army.dead
for trial in 1..150 {
  let a = muster
  let b = muster
  let at_first = [heads(a), heads(b)]
  let fit = [a.troops, b.troops]
  battle "Trial": a attacks b {
    battle.siege = d4 == 1
    if d2 == 1 { a uses pick(tactics) }
    if d2 == 1 { b uses pick(tactics) }
    fight
  }
  pursue
  expect [heads(a), heads(b)] == at_first
  expect a.troops <= fit[1] and b.troops <= fit[2]
  expect min(a.wounded, a.dead) >= 0 and min(b.wounded, b.dead) >= 0
  disband(a)
  disband(b)
}
report "Done": true
"""

WAR_MACHINE_SEQUENCE = """
use war_machine
for i in 1..5 { let made = new army "Force {i}" { troops: 20 + d(3_000), rating: 40 + d(80), merciful: d2 == 1 } }
rule heads = sum([army.troops + army.wounded + army.dead for army in armies])
rule graves = sum([army.dead for army in armies])
let at_first = heads
for step in 1..80 {
  if armies.count < 2 { break }
  let buried = graves
  let a = pick(armies)
  let b = pick(armies - [a])
  let choice = d8
  if choice <= 2 {
    battle "Step {step}": a attacks b { battle.siege = d4 == 1; fight }
    pursue
  } else if choice == 3 and a.troops >= 40 {
    a.split(1 + d3)
  } else if choice == 4 and a.troops >= 20 {
    a.detach(9 + d(a.troops - 19))
  } else if choice == 5 {
    a.absorb(b)
  } else if choice == 6 {
    let others = armies - [a, b]
    engage("Step {step}", [a], if others.count > 0 then [b, pick(others)] else [b])
  } else if choice == 7 {
    b.food = starving
    a.besiege(b, d2)
    b.food = fed
  } else {
    wait d(60) days
  }
  expect heads == at_first
  expect graves >= buried
  expect [army for army in armies if army.wounded < 0].count == 0
}
wait 4 months
report "Gained": heads - at_first
report "Still wounded": sum([army.wounded for army in armies])
"""

OGRE_GATE_BATTLES = """
use ogre_gate
let tactics = [stand, stand, stand, flee, let_go]
for trial in 1..60 {
  let a = new army "A" { troops: 499 + d(pick([2_000, 20_000, 120_000])), morale: d3, training: d3 }
  let b = new army "B" { troops: d(pick([2_000, 20_000, 120_000])), morale: d3, equipment: d3 - 2 }
  battle "Trial": a attacks b {
    if d4 == 1 { b has heavens_favor }
    phases { a uses pick(tactics); b uses pick(tactics); clash }
  }
}
"""

# Sides of any size, which armies join, leave and cross between. `$system` has the rules and `muster`.
WHOLE_SIDES = """
$system
enum Load { oats, shot }
extend army { stock grain = 0, stock gold: Number = 0, stock wagons: [Load: Int] = [:], banner = 0 }
rule stores = "{sum([army.grain for army in armies])} {sum([army.gold for army in armies])} " +
  "{[load: sum([army.wagons[load] for army in armies]) for load in Load]}"
rule laden(army: Army) -> Army {
  army.grain = d(5_000); army.gold = d(100) / 7; army.wagons = [oats: d20 - 1, shot: d4 - 1]; army.banner = d6
  return army
}
for trial in 1..25 {
  let ours = [laden(muster("Red {trial}.{i}")) for i in 1..pick([1, 2, 3, 12])]
  let theirs = [laden(muster("Blue {trial}.{i}")) for i in 1..pick([1, 2, 5, 30])]
  let relief = laden(muster("Relief {trial}"))
  let at_first = [heads, stores]
  say "Trial"
  say_table([[army.name, "{army.troops}", "{army.grain}"] for army in armies], title: "Census")
  battle "Trial": ours attacks theirs {
    set_the_scene
    phases 6 {
      let someone = pick(attackers + defenders)
      let change = d8
      if change == 1 and not relief in attackers + defenders { relief.join_battle(someone) }
      if change == 2 { someone.join_battle(pick(foes_of(someone))) }
      if change == 3 { someone.leave_battle }
      if change == 4 { someone uses pick(tactics) }
      clash
    }
  }
  say_table([[army.name, "{army.troops}", "{army.grain}"] for army in armies], title: "Census")
  expect [heads, stores] == at_first
  for army in armies { disband(army) }
}
"""
WAR_MACHINE_SIDES = """use war_machine
let tactics = [overrun, envelop, trap, hold, withdraw]
rule muster(name: Text) = new army "{name}" { troops: d(pick([15, 400, 5_000])), rating: d(150), merciful: d4 == 1 }
rule heads = "{sum([army.troops + army.wounded + army.dead for army in armies])}"
rule set_the_scene { battle.siege = d4 == 1 }
"""
OGRE_GATE_SIDES = """use ogre_gate
let tactics = [flee, let_go]
rule muster(name: Text) = new army "{name}" { troops: 499 + d(pick([3, 2_000, 20_000])), morale: d3 }
rule heads = "{armies.count}"
rule set_the_scene { pick(defenders) has heavens_favor }
"""


def figure(text: str | None) -> int:
    return int((text or "0").replace(",", ""))


class LogReader:
    """Keeps each army's troops and grain from the words of the log alone, as a referee checking it would."""

    PARTING = re.compile(r"([\d,]+) of (.+) form (.+?)(?:, taking(?: ([\d,]+) grain)?.*)?")
    FLIGHT = re.compile(r"([\d,]+) routed men of (.+) go their own way as (.+?)(?:, taking(?: ([\d,]+) grain)?.*)?")
    JOINING = re.compile(r"(.+) join (.+), now ([\d,]+)(?:, bringing(?: ([\d,]+) grain)?.*)?")

    def __init__(self, census: list[list[str]]) -> None:
        self.troops: Counter[str] = Counter()
        self.grain: Counter[str] = Counter()
        for name, troops, grain in census:
            self.troops[name] += int(troops)
            self.grain[name] += int(grain)

    def move(self, source: str, target: str, troops: int, grain: int) -> None:
        self.troops.update({source: -troops, target: troops})
        self.grain.update({source: -grain, target: grain})

    def read_line(self, text: str) -> None:
        if found := self.PARTING.fullmatch(text) or self.FLIGHT.fullmatch(text):
            self.move(found[2], found[3], figure(found[1]), figure(found[4]))
        elif found := self.JOINING.fullmatch(text):
            self.move(found[1], found[2], self.troops[found[1]], figure(found[4]))

    def read_table(self, rows: list[list[str]]) -> None:
        for name, *cells in filter(None, rows):
            if found := re.match(r"lose ([\d,]+) \(", cells[0]):
                self.troops[name] -= figure(found[1])
            elif (found := re.search(r"Strength \d+, ([\d,]+) left", cells[0])) and name in self.troops:
                self.troops[name] = figure(found[1])
            elif len(cells) == 3 and cells[1] != "Lose":
                self.troops[name] -= figure(cells[1])


CAMPAIGN_LEDGER = """
use campaign
let sides = [new Side "Red", new Side "Blue", new Side "Green"]
let places = [new Place "Place {i}" for i in 1..6]
for i in 1..6 { road(places[i], places[i mod 6 + 1], 5 + d20) }
for i in 1..6 { let made = new army "Force {i}" { troops: 500 + d(4_000), side: sides[i mod 3 + 1], place: places[i] } }
for army in armies { rate(army) }
rule troops_of(side: Side) = sum([army.troops for army in armies if army.side == side])
let opening = [troops_of(side) for side in sides]
let sent = 0
for turn in 1..15 {
  pick(armies).march_to(pick(places))
  let men_sent = 500 + d(500)
  sent += men_sent
  pick(armies).reinforce(men_sent, day: today + d6 - 1)
  wait d6 days
}
wait 1 week
close_week
for i in 1..3 {
  let book = sides[i].past_weeks
  expect book.opening == opening[i]
  expect book.closing == troops_of(sides[i])
  expect book.opening + book.reinforced + book.recovered - book.lost == book.closing
}
report "Unexplained": sum([abs(side.past_weeks.other) for side in sides])
report "Never arrived": sent - sum([side.past_weeks.reinforced for side in sides])
"""


class NobodyIsGainedOrLost(unittest.TestCase):
    def test_in_a_war_machine_battle(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.assertEqual(reports_of(run(WAR_MACHINE_BATTLES, "--seed", str(seed))), {"Done": True})

    def test_in_any_sequence_of_war_machine_moves(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                reports = reports_of(run(WAR_MACHINE_SEQUENCE, "--seed", str(seed)))
                self.assertEqual(reports, {"Gained": 0, "Still wounded": 0})

    def test_ogre_gate_troops_only_fall_and_land_on_a_row(self) -> None:
        for seed in SEEDS:
            falls, earlier = 0, []
            for event in run(OGRE_GATE_BATTLES, "--seed", str(seed))["events"]:
                if event["kind"] != "clash":
                    continue
                now = [army["troops"] for army in event["armies"]]
                for before, after in zip(now if event["text"] == "0" else earlier, now, strict=True):
                    self.assertLessEqual(after, before, f"seed {seed}")
                    self.assertIn(after, [before, *STRENGTH_ROWS], f"seed {seed}")
                    falls += after < before
                earlier = now
            self.assertGreater(falls, 0)

    def check_log_of_sides(self, system: str, seed: int) -> None:
        reader, battles = None, 0
        for event in run(WHOLE_SIDES.replace("$system", system), "--seed", str(seed))["events"]:
            if event.get("text") == "Census":
                census = LogReader([row for row in event["rows"] if row])
                if reader:
                    self.assertEqual((reader.troops, reader.grain), (census.troops, census.grain))
                    battles += 1
                reader = None if reader else census
            elif reader and event["kind"] == "line":
                reader.read_line(event["text"])
            elif reader and event["kind"] == "table":
                reader.read_table(event["rows"])
        self.assertEqual(battles, 25)

    def test_the_log_explains_every_man_and_sack_of_a_whole_side(self) -> None:
        for system in (WAR_MACHINE_SIDES, OGRE_GATE_SIDES):
            for seed in SEEDS:
                with self.subTest(system=system.split()[1], seed=seed):
                    self.check_log_of_sides(system, seed)

    def test_the_campaign_ledger_explains_every_change(self) -> None:
        for system, rating in ("war_machine", "army.rating = 60"), ("ogre_gate", ""):
            for seed in SEEDS:
                with self.subTest(system=system, seed=seed):
                    script = f"use {system}\nrule rate(army: Army) {{ {rating} }}\n{CAMPAIGN_LEDGER}"
                    reports = reports_of(run(script, "--seed", str(seed)))
                    self.assertEqual(reports, {"Unexplained": 0, "Never arrived": 0})


WAR_MACHINE_RULES = """
use war_machine
extend army { stock gold = 0, motto = "", stock share: Number = 0, rival: Army = none }
extend army { omens: [Int] = [], pay => self.troops * 2 }
modifier blessed "Blessed": +15
"""
WAR_MACHINE_ROSTER = """Name,Troops,Rating,Class,Merciful,Leader level,Notes
North,2000,80,Fair,yes,,=first
South,1500,95,Good,no,,"second, and ""best"" too"
East,900,,,yes,9,
West,2400,60,Poor,no,,last
"""
OGRE_GATE_RULES = "use ogre_gate\nmodifier blessed: +1 { divine: true }\n"
OGRE_GATE_ROSTER = "Name,Troops,Morale\nNorth,80000,1\nSouth,100000,\nEast,90000,2\nWest,60000,-1\n"
MAP = """
use campaign
let red = new Side "Red"
let blue = new Side "Blue"
let ash = new Place "Ash"
let birch = new Place "Birch" { terrain: woods }
let cedar = new Place "Cedar"
let dale = new Place "Dale" { terrain: hills }
road(ash, birch, 20)
road(birch, cedar, 25, terrain: hills)
road(cedar, dale, 31, paved: true)
road(dale, ash, 40, terrain: marsh)
"""
MAP_ROSTER = """Name,Troops,Rating,Side,Place
North,2000,80,red,ash
South,1500,95,blue,cedar
East,900,70,red,birch
West,2400,60,blue,dale
"""
DURATIONS = ["", "forever", "for 1 clash", "for 3 clashes", "for 1 battle", "for 3 battles", "for 4 days",
             "for 2 weeks", "for 1 month", "for 1 year"]


def war_machine_move(dice: random.Random) -> str:
    a, b = dice.sample(NAMES, 2)
    lasting = dice.choice(DURATIONS)
    return dice.choice([
        f'battle "Field": {a} attacks {b}',
        f'battle "Field": {a} attacks {b}',
        f'battle "Walls": {a} attacks {b} {{ battle.siege = true; phases 2 {{ clash }} }}',
        f'battle "Hill": {a} attacks {b} {{ {a} has blessed {lasting}; fight }}',
        f"wait {dice.choice([1, 2, 3, 9, 30])} days",
        f"wait {dice.choice([1, 2, 3, 9, 30])} days",
        f"{a} has {dice.choice(['blessed', 'high_ground', 'beaten_before', 'misinformed', 'good_scouting'])} {lasting}",
        f'{a} has "Luck; of a \\"sort\\"" {dice.randint(-20, 20):+} {lasting}',
        f"{a} drops {dice.choice(['blessed', 'troop_ratio', 'fatigued'])}",
        f"{a} uses {dice.choice(['overrun', 'envelop', 'trap'])}",
        f"{a}.food = {dice.choice(['starving', 'fed'])}",
        f"{a}.besiege({b}, {dice.randint(1, 2)})",
        f'{a}.gold += d6; {a}.share += 1/7; {a}.motto += "-x, "; {a}.rival = {b}; {a}.omens += [d6 - 3]',
        f"if {a}.troops > 100 {{ {b}.absorb({a}.detach(50)) }}",
    ])


def ogre_gate_move(dice: random.Random) -> str:
    a, b = dice.sample(NAMES, 2)
    lasting = dice.choice(DURATIONS)
    return dice.choice([
        f'battle "Field": {a} attacks {b} {{ phases 2 {{ clash }} }}',
        f"{a}.troops += 20_000",
        f"wait {dice.randint(1, 9)} days",
        f"{a} has {dice.choice(['blessed', 'martial_heroes', 'heavens_disfavor'])} {lasting}",
        f"{a} drops outnumbered",
        f"{a} uses flee",
        f'if {a}.pre_combat_rolls < 3 {{ pre_combat_roll({a}, "Speech", 2, 6) }}',
    ])


def campaign_move(dice: random.Random) -> str:
    army, place = dice.choice(NAMES), dice.choice(["ash", "birch", "cedar", "dale"])
    return dice.choice([
        f"{army}.march_to({place})",
        f"{army}.march_to({place}); wait 1 day",
        f"{army}.reinforce({dice.randint(1, 300)}, day: today + {dice.randint(0, 9)})",
        f"wait {dice.randint(1, 5)} days",
    ])


class TurnByTurn(unittest.TestCase):
    def compare(self, rules: str, roster: str, turns: list[str]) -> None:
        """Plays the turns in one script, then in a script each with the same dice, and compares the last rosters."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "turn0.csv").write_text(roster, encoding="utf-8")
            whole = f'{rules}\nuse "turn0.csv"\n' + "".join(f'say "Next turn"\n{turn}\n' for turn in turns)
            shares: list[list[int]] = []
            for event in run(whole, "--seed", "1", "--save-roster", "whole.csv", cwd=folder)["events"]:
                if event.get("text") == "Next turn":
                    shares.append([])
                elif event["kind"] == "roll":
                    shares[-1].append(event["result"])
            for number, (turn, share) in enumerate(zip(turns, shares, strict=True)):
                options = ["--rolls", ",".join(map(str, share))] if share else []
                script = f'{rules}\nuse "turn{number}.csv"\n{turn}\n'
                events = run(script, *options, "--save-roster", f"turn{number + 1}.csv", cwd=folder)["events"]
                self.assertEqual([event["result"] for event in events if event["kind"] == "roll"], share, whole)
            self.assertEqual(cells_of(folder / f"turn{len(turns)}.csv"), cells_of(folder / "whole.csv"), whole)

    def compare_random(self, rules: str, roster: str, move: Callable[[random.Random], str]) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                dice = random.Random(seed)
                self.compare(rules, roster, ["\n".join(move(dice) for _ in range(4)) for _ in range(6)])

    def test_war_machine(self) -> None:
        self.compare_random(WAR_MACHINE_RULES, WAR_MACHINE_ROSTER, war_machine_move)

    def test_ogre_gate(self) -> None:
        self.compare_random(OGRE_GATE_RULES, OGRE_GATE_ROSTER, ogre_gate_move)

    def test_campaign(self) -> None:
        self.compare_random("use war_machine" + MAP, MAP_ROSTER, campaign_move)


def cells_of(roster: Path) -> list[dict[str, str]]:
    """Leaves out cells that hold a default, since a column that one turn needed stays in all later rosters."""
    defaults = {"", "0", "no", "fresh", "fed", "stand"}
    with roster.open(encoding="utf-8-sig", newline="") as file:
        return [{head: cell for head, cell in row.items() if cell not in defaults} for row in csv.DictReader(file)]


if __name__ == "__main__":
    unittest.main()
