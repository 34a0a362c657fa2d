"""Seeded random wars, under each rule system, and what must hold of all of them."""

import os
import random
import re
import unittest
from dataclasses import dataclass
from typing import Any

import test_accounting
from support import reports_of
from table import FolderTest

SEEDS = range(int(os.environ.get("FRAY_WAR_SEEDS", "4")))
SIDES = ["red", "blue", "green"]
TURNS = 7
OWN_SYSTEM = """
override rule resolve {
  let ours = sum([army.troops for army in attackers]) * (d6 as "charge" by attacker)
  let theirs = sum([army.troops for army in defenders]) * (d6 as "stand" by defender)
  for army in attackers + defenders { army.troops -= army.troops // 5 }
  if ours != theirs { battle.end(if ours > theirs then attacker else defender) }
}
"""
# Each has its opening lines, its armies' rating column, and the troops that they can have.
SYSTEMS = {
    "war_machine": ("use war_machine\n", ",70", range(100, 900)),
    "ogre_gate": ("use ogre_gate\noverride param small_scale = true\n", "", range(200, 3_000)),
    "own": (OWN_SYSTEM, "", range(100, 900)),
}


@dataclass
class War:
    name: str
    rules: str
    roster: str
    orders: list[str]
    days: list[int]

    def script(self, more: str = "", with_orders: bool = True) -> str:
        turns = [f"{orders if with_orders else ''}\nwait {days} days\n" for orders, days in zip(self.orders, self.days)]
        return f'{self.rules}use "forces.csv"\n{more}{"".join(turns)}'


def random_map(dice: random.Random, prefix: str, count: int) -> str:
    """A ring, so that everyone has somewhere to fall back to, with some roads across it."""
    text = ""
    for i in range(count):
        marks = f"fortified: {dice.random() < 0.35}, depot: {dice.random() < 0.4}".lower()
        text += f'let {prefix}{i} = new Place "{prefix.upper()} {i}" {{ {marks} }}\n'
    ring = {(i, i + 1) for i in range(count - 1)} | {(0, count - 1)}
    across = {(min(ends), max(ends)) for ends in (dice.sample(range(count), 2) for _ in range(2))}
    for a, b in sorted(ring | across):
        going = dice.choice(["", "", ", paved: true", ", terrain: hills"])
        text += f"road({prefix}{a}, {prefix}{b}, {dice.choice([9, 12, 12, 18, 25, 31])}{going})\n"
    return text


def random_order(dice: random.Random, armies: list[str], places: list[str], sides: list[str]) -> str:
    """An army may have capitulated, and is then in no saved roster. So it is found by its name."""
    first, second = dice.sample(sides, 2)
    goal, via = dice.sample(places, 2)
    order = dice.choices(
        [
            f"army.march_to({goal})",
            f"army.march_to({goal}, quickest: true, via: [{via}])",
            "if army.besieging != none { army.assault }",
            f"if army.besieged {{ army.{dice.choice(['sally', 'sally', 'capitulate'])} }}",
            f"army.reinforce(50, day: today + {dice.randint(1, 9)})",
            f"ally({first}, {second})",
            f"end_alliance({first}, {second})",
        ],
        weights=[4, 2, 4, 3, 1, 1, 1],
    )[0]
    return f'for army in armies {{ if army.name == "{dice.choice(armies)}" {{ {order} }} }}'


def random_war(seed: int, system: str) -> War:
    dice = random.Random(seed)
    opening, rating, troops = SYSTEMS[system]
    sides = "".join(f'let {side} = new Side "{side.title()}"\n' for side in SIDES)
    rules = f"{opening}use campaign\n{sides}ally(red, green)\n{random_map(dice, 'p', 6)}"
    places = [f"p{i}" for i in range(6)]
    armies = [f"a{i}" for i in range(8)]
    roster = f"Name,Troops,Side,Place,Food days{',Rating' if rating else ''}\n"
    for i, name in enumerate(armies):
        men, place, food = dice.choice(troops), dice.choice(places), dice.choice(["", "6", "20"])
        roster += f"{name},{men},{SIDES[i % 3]},{place},{food}{rating}\n"
    # Before a script's first `wait`, a change of alliance is only setting the scene, and is not logged.
    orders = [""] + ["\n".join(random_order(dice, armies, places, SIDES) for _ in range(8)) for _ in range(TURNS - 1)]
    return War(f"{system}, seed {seed}", rules, roster, orders, [dice.randint(1, 9) for _ in range(TURNS)])


# It goes by the armies' public fields alone.
NIGHT_WATCH = """
rule share_a_spot(a: Army, b: Army) -> Bool {
  if a.place == b.place { return a.next_place == b.next_place and a.miles_along == b.miles_along }
  if a.next_place != b.place or b.next_place != a.place { return false }
  return a.miles_along + b.miles_along == sum([way.miles for way in a.place.roads if way.to == b.place])
}
rule is_excused(a: Army, b: Army) = a.retreating or b.retreating or a.besieged or b.besieged
let last_night: [[Army]] = []
after day {
  let pairs = [[a, b] for a in armies for b in armies if a.ready and b.ready and are_enemies(a.side, b.side)]
  let tonight = [pair for pair in pairs if share_a_spot(pair[1], pair[2]) and not is_excused(pair[1], pair[2])]
  expect [pair for pair in tonight if pair in last_night] == []
  last_night = tonight
}
after end_of_script {
  report "Today": today
  for side in [red, blue, green] { report side.name: sum([army.troops for army in armies if army.side == side]) }
}
"""


def ledgers_of(events: list[Any]) -> list[dict[str, list[int]]]:
    tables = [event["rows"] for event in events if event["kind"] == "table" and "Opening" in event["rows"][0]]
    return [{row[0]: [int(cell.replace(",", "")) for cell in row[1:]] for row in rows[1:]} for rows in tables]


class RandomWars(FolderTest):
    def wars(self) -> list[War]:
        return [random_war(seed, system) for seed in SEEDS for system in SYSTEMS]

    def test_the_calendar_the_nights_and_the_ledger(self) -> None:
        everything = ""
        for war in self.wars():
            self.write("forces.csv", war.roster)
            self.write("game.fray", war.script(NIGHT_WATCH))
            with self.subTest(war.name):
                run = self.json("run", "game.fray", "--seed", "1")
                reports = reports_of(run)
                self.assertEqual(reports["Today"], 1 + sum(war.days))
                *weeks, whole = ledgers_of(run["events"])
                log = "\n".join(event.get("text", "") for event in run["events"])
                everything += log
                for side in ("Red", "Blue", "Green"):
                    for opening, *changes, closing in (ledger[side] for ledger in [*weeks, whole]):
                        self.assertEqual(opening + sum(changes), closing)
                    self.assertEqual(whole[side][-1], reports[side])
                hunger = sum(int(men.replace(",", "")) for men in re.findall(r"lose ([\d,]+) to hunger", log))
                *_, starved, other, _ = whole["All"]
                self.assertEqual(starved, -hunger)
                self.assertTrue(other == 0 or "capitulate" in log)
                self.assertEqual(reports_of(self.json("run", "game.fray", "--seed", "1", "--no-optimize")), reports)
                # When it cannot tell what `ready` depends on, the campaign looks at every army every day.
                unknowable = "let yes = true\noverride rule ready = previous and yes\n"
                self.write("game.fray", unknowable + war.script(NIGHT_WATCH))
                self.assertEqual(reports_of(self.json("run", "game.fray", "--seed", "1")), reports)
        for words in ("lay siege", "The assault on", "The sally from", "The road from", "to hunger", "now allies"):
            self.assertIn(words, everything)

    def test_turns_through_rosters_end_as_one_script(self) -> None:
        for war in self.wars():
            with self.subTest(war.name):
                turns = [f"{orders}\nwait {days} days" for orders, days in zip(war.orders, war.days)]
                test_accounting.TurnByTurn().compare(war.rules, war.roster, turns)

    def play_by_post(self, script: str, orders: list[str], journal: str) -> None:
        self.write("game.fray", script)
        for turn in orders:
            self.write("turn.orders", turn)
            self.fray("play", "game.fray", "--journal", journal, "--seed", "5", "--orders", "turn.orders")

    def test_turns_through_a_journal_end_as_one_script(self) -> None:
        for number, war in enumerate(self.wars()):
            with self.subTest(war.name):
                self.write("forces.csv", war.roster)
                self.play_by_post(war.script(with_orders=False), war.orders, f"{number}.journal")
                events = self.json("run", f"{number}.journal")["events"]
                by_post = [event for event in events if event["kind"] != "order"]
                rolls = ",".join(str(event["result"]) for event in by_post if event["kind"] == "roll")
                self.write("game.fray", war.script())
                whole = self.json("run", "game.fray", *(["--rolls", rolls] if rolls else []))["events"]
                for event in by_post + whole:
                    event.pop("faces", None)
                    event.pop("typed", None)
                self.assertEqual(by_post, whole)

    def with_secrets(self, war: War, seed: int, system: str) -> tuple[str, list[str]]:
        """The war, with things that Red cannot know of: another war far away, and more about its enemies near by."""
        dice = random.Random(seed)
        _, rating, troops = SYSTEMS[system]
        more = random_map(random.Random(0), "far", 4) + 'road(p0, far0, 5_000)\nlet grey = new Side "Grey"\n'
        strangers = [f"s{i}" for i in range(dice.randint(2, 5))]
        for name in strangers:
            side, place = dice.choice(["blue", "grey"]), dice.randrange(4)
            fields = f"troops: {dice.choice(troops)}, side: {side}, place: far{place}"
            more += f"army {name} {{ {fields}{', rating: 70' if rating else ''} }}\n"
        more += f"a1.reinforce({dice.randint(1, 99)}, day: 500)\n"
        more += f'after day {{ if d{dice.randint(2, 9)} == 1 {{ say "Plot {seed}" to blue; report "Plot": d20 }} }}\n'
        far = [f"far{i}" for i in range(4)]
        orders = []
        for turn in war.orders:
            # If Blue were Red's ally, Red would be told where all its armies are.
            kept = [line for line in turn.splitlines() if not re.search(r"ally\((red, blue|blue, red)", line)]
            orders.append("\n".join([random_order(dice, strangers, far, ["blue", "grey"]) for _ in range(3)] + kept))
        return war.script(more, with_orders=False), orders[:-1]

    def test_what_a_side_cannot_know_leaves_its_view_the_same(self) -> None:
        for seed in SEEDS:
            system = list(SYSTEMS)[seed % len(SYSTEMS)]
            war = random_war(seed, system)
            self.write("forces.csv", war.roster)
            journals = [f"{seed}-{variant}.journal" for variant in (1, 2)]
            for variant, journal in enumerate(journals):
                self.play_by_post(*self.with_secrets(war, 100 * seed + variant, system), journal)
                self.write(f"{variant}/war.journal", self.read(journal))
            with self.subTest(war.name):
                for form in ("text", "markdown", "html", "json"):
                    one, two = (self.fray("run", f"{n}/war.journal", "--view", "red", "--format", form) for n in (0, 1))
                    self.assertEqual(one.stdout, two.stdout)
                    self.assertIn("Your armies", one.stdout)
                one, two = (self.fray("run", f"{n}/war.journal", "--view", "blue") for n in (0, 1))
                self.assertNotEqual(one.stdout, two.stdout)


if __name__ == "__main__":
    unittest.main()
