"""Everything that `fray rules` lists for the two systems can be overridden, and the override changes a game."""

import re
import tempfile
import textwrap
import unittest
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from support import fray

# The combat roll is fixed, so that the ratings choose the row of the results table whatever the seed.
WAR_MACHINE = """use war_machine
override rule combat_roll = 50
army red { troops: 101, rating: 120, class: good }
army blue { troops: 101, rating: 100, class: good }
"""
WAR_MACHINE_GAMES = [
    """red.merciful = true; red.fatigue = moderate; blue.fatigue = moderate
    battle "First": red attacks blue
    report "Gave ground": gave_ground(battle)
    pursue
    show_status
    wait 1 year""",
    """army levy { troops: 500, troop_level: 1.2, kin: elves, monsters: 2%, mounted: 19.5%, victories: 3 }
    battle "Wood": levy attacks blue { battle.terrain = woods; levy uses trap; fight }
    wait 1 year
    report "Victories": levy.victories""",
    """army guard {
      troops: 400, officers: 10, officer_level: 3, name_level: 1%, monsters: 2%, victories: 12, routs: 11
      weeks_trained: 30, weeks_with_leader: 30, months_on_duty: 30, second_weapon: true, armor_class: 4
    }
    battle "Veterans": guard attacks blue { clash }""",
    """red.troops = 700; red.flying = 5%; blue.food = starving; blue.class = poor
    besiege(red, blue, 2)
    battle "Walls": red attacks blue { battle.siege = true; battle.terrain = marsh; clash }""",
    """red has home_dominion, foe_on_the_march, ally_routed, favorable_environment, hostile_environment, night_vision
    red has high_ground, immune, captured_plan, foe_leader_removed, foe_officer_removed
    red.lay_ambush(100%)
    blue has holding_position, narrow_defile, deep_water, rough_ground, partly_immune, good_scouting, camp_surprise
    battle "Everything": red attacks blue""",
    """hero duke { army: red, leader: true }
    duke does heroics(50%); duke does scout(50%); duke does steal_plans(50%)
    duke does strike_leader(50%); duke does strike_officer(50%)
    red has some_scouting; blue has misinformed
    battle "Deeds": red attacks blue { clash }""",
    """for each in [overrun, attack, envelop, trap, hold, withdraw] {
      battle "Tactics": copy(red) attacks copy(blue) { attacker uses each; clash }
    }""",
    """red.rating = 200
    battle "Rout": red attacks blue
    report "Fatigue": blue.fatigue
    wait 1 year""",
    """red.rating = 100
    battle "Tie": red attacks blue { clash }""",
    """red.troops = 1; blue.troops = 1
    battle "Last men": red attacks blue""",
    """army green { troops: 300, rating: 60 }
    engage("Ford", [red], [blue, green])
    blue.absorb(green)
    report "Rating": blue.rating
    report "Parts": red.split(2).count""",
    """army scouts { troops: 10, rating: 60 }
    battle "Sides": red attacks [blue, scouts] { clash }""",
    """report "Miles": [red.miles_a_day(hills), red.miles_a_day(hills, road: true), red.forced_march]
    report "Quick": quick_rating(5, 2, 8)""",
]

OGRE_GATE = """use ogre_gate
army red { troops: 12_000, equipment: 1, training: 1, morale: 1 }
army blue { troops: 4_000 }
hero mei { army: red, qi: 2 }
hero bao { army: blue, qi: 0 }
"""
OGRE_GATE_GAMES = [
    """red has tactical_advantage, heavens_favor; blue has tactical_disadvantage, heavens_disfavor
    rolls 10,3
    battle "Field": red attacks blue { clash }""",
    """rolls 7,7,6,2,6,2
    battle "Long": red attacks blue { phases 3 { clash } }""",
    """rolls 10,6,1,1,7,7,5,5
    mei does speech; mei does discipline; mei does omens
    battle "Deeds": red attacks blue {
      mei does feat("Leap", 2); mei does clear_walls; mei does cut_swath; clash
    }""",
    """rolls 5,5,9,9
    battle "Duel": red attacks blue { mei does melee(bao); clash }
    wait 3 days
    show_status""",
    """rolls 9,2,2,9
    battle "Flight": red attacks blue { blue uses flee; clash }
    blue.troops = 4_000
    battle "Escape": red attacks blue { blue uses flee; clash }
    report "Gave ground": gave_ground(battle)""",
    """red.troops = 500; blue.troops = 500
    rolls 4,4
    battle "Last men": red attacks blue { clash }""",
    """blue.troops = 500
    battle "Let go": red attacks blue { red uses let_go; blue uses flee; clash }
    battle "Yield": red attacks blue { blue uses surrender; clash }""",
]


def modifiers(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), ": previous + 1")


def figures(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "= previous + 1")


def conditions(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "= not previous")


def skipped(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "{ }")


def announced(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), '{ say "House rule" }')


# Each name, and what follows it in its override.
WAR_MACHINE_OVERRIDES = {
    **modifiers(
        """troop_ratio class_advantage beaten_before owes_mercy fatigued kin_terrain mounts_hindered bad_footing
        besieging stronghold home_dominion foe_on_the_march ally_routed favorable_environment hostile_environment
        night_vision high_ground holding_position narrow_defile deep_water rough_ground immune partly_immune
        captured_plan good_scouting some_scouting misinformed ambush camp_surprise foe_leader_removed
        foe_officer_removed"""
    ),
    **figures(
        """going_pace road_pace modifier_value clear_ground_miles miles_a_day whole_percentage leadership_factor
        experience_factor training_factor equipment_factor special_factor basic_force_rating battle_rating
        quick_rating ratio_troops force_ratio defence_value heroics_value combat_roll casualties wounded_among
        rest_days healing_days rally_days joined_figure forced_march name_level_points officer_level_points
        troop_level_points most_victories_counted most_routs_counted most_weeks_trained most_weeks_with_leader
        most_months_on_duty second_weapon_points elf_or_dwarf_points monster_points garrison_multiple"""
    ),
    **conditions("ready was_spared_by is_besieged grants_mercy"),
    **skipped(
        """heroics scout steal_plans strike_leader strike_officer show_rating lay_ambush put_to_rout pursue
        besiege"""
    ),
    **announced("overrun attack envelop trap hold withdraw validate disband day tied_clash"),
    "ratio_steps": "= [20]",
    "smallest_force": "= 10_000",
    "starvation_losses": "= 20%",
    "ground_pace": "{ hills: 1 }",
    "troops_per_officer": "= 30",
    "rating_test_share": "= 20%",
    "armor_points": "{ 4: 10 }",
    "weapon_points": "{ average: 6 }",
    "troop_class": "{ ..200: elite }",
    "class_rank": "{ poor: 6 }",
    "hit_dice_points": "{ 2: 31 }",
    "ratio_bonus": "{ 5: 71 }",
    "tactic_effects": "{ trap, attack: { bonus: 11 } }",
    "combat_results": "{ 20: { loser_losses: 40% } }",
    "hunger_fatigue": "{ 1: serious }",
    "column_pace": "{ 101: 1 }",
    "forced_march_results": "{ 1..6, good: { pace: 2 } }",
    "modifier_label": '= "A modifier"',
    "resolve": "{ battle.end(none) }",
    "ledger_for": '= new Ledger { title: "", entries: [], total: "" }',
    "army_notes": '= previous + ["House rule"]',
    "gave_ground": "= battle.winner",
    "modifier_entries": "= previous + [ledger_entry(\"House rule\", \"+0\")]",
    "tactic_in_use": "= if army.tactic == none then envelop else army.tactic",
    "rating_tests": '= previous + ["banners"]',
    "ratio_step": "= 20",
    "tactic_effect": "= new TacticEffect { bonus: if us == attacker then 5 else 0 }",
    "loss_share": "= previous / 2",
    "fatigue_after": "= serious",
    "battle_winner": "= vanquished",
    "settle_clash": "{ battle.end(victor) }",
    "stands_aside": "= false",
    "choose_foe": "= foes[1]",
    "engage": "= previous(terrain: marsh)",
}

OGRE_GATE_OVERRIDES = {
    **modifiers(
        """outnumbered outnumbering equipment_edge training_edge morale_edge martial_heroes tactical_advantage
        tactical_disadvantage heavens_favor heavens_disfavor"""
    ),
    **figures(
        """base_dice dice_cap flight_losses melee_stakes to_scale strength_of strength size_gap divine_dice
        ordinary_dice combat_rating combat_roll inflicted attrition pool_roll"""
    ),
    **conditions("small_scale size_counts_once has_martial_hero acts_first"),
    **announced("stand flee let_go surrender day"),
    **skipped("speech discipline omens feat clear_walls cut_swath melee lose_strength pre_combat_roll strike"),
    "dice_ceiling": "= 7",
    "pre_combat_limit": "= 2",
    "men": "{ 4: 4_400 }",
    "size_bonus": "{ 1: +1 }",
    "size_penalty": "{ 1: -1 }",
    "pre_combat_bonus": "{ failure: -1 }",
    "feat_bonus": "{ success: +2 }",
    "can_act": "= false",
    "default_tactic": "= surrender",
    "resolve": "{ battle.end(none) }",
    "ledger_for": '= new Ledger { title: "", entries: [], total: "" }',
    "army_notes": '= previous + ["House rule"]',
    "gave_ground": "= battle.winner",
    "skill_roll": "= max(previous, success)",
    "clash_winner": "= defender",
    "winner_if_both_fall": "= attacker",
    "standing": "= true",
    "daily_healing": "= 0",
}

# These are limits, so what they change is whether a game is allowed.
LIMITS = {"pre_combat_limit": "Pre-Combat rolls", "smallest_force": "at least 10000"}

SYSTEMS = {
    "war_machine": (WAR_MACHINE, WAR_MACHINE_GAMES, WAR_MACHINE_OVERRIDES),
    "ogre_gate": (OGRE_GATE, OGRE_GATE_GAMES, OGRE_GATE_OVERRIDES),
}


@cache
def listing(module: str) -> str:
    return fray("rules", module).stdout


def kinds_of(module: str) -> dict[str, str]:
    declaration = r"(?m)^(?:automatic |narration |order )?(param|modifier|tactic|action|table|rule) (\w+)"
    found = re.findall(declaration, listing(module))
    return {name: kind for kind, name in found}


def rulings_of(module: str) -> list[tuple[str, str]]:
    section = listing(module).partition("Rulings, and how to change them")[2]
    found = re.findall(r"(?m)^`(\w+)`: (?:.+\n)+\n((?:    .+\n)+)", section)
    assert len(found) == len(re.findall(r"(?m)^`\w+`: ", section)), "a ruling has no example"
    return [(name, textwrap.dedent(example)) for name, example in found]


def substance(log: str) -> str:
    """The log without its notes of where a rule came from, which change even when the game does not."""
    log = re.sub(r"(?m)^House rules from .*|\[?\w+\.fray\]?|\(row [^)]*\)", "", log)
    # Those notes can also make two ledgers too wide to stand side by side, so the order of the words is left out.
    return " ".join(sorted(log.split()))


def play(module: str, game: str, house_rule: str) -> tuple[str, str]:
    """A game's log and its error. A line `rolls 1,2` gives the first rolls."""
    rolls = re.search(r"rolls ([\d,]+)", game)
    script = SYSTEMS[module][0] + (game.replace(rolls[0], "") if rolls else game)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "house.fray").write_text(f"use {module}\n{house_rule}\n", encoding="utf-8")
        options = ["--seed", "1", "--with", "house.fray", *(["--rolls", rolls[1]] if rolls else [])]
        done = fray("run", "-e", script, *options, cwd=Path(folder))
    return substance(done.stdout), done.stderr


@cache
def by_the_book(module: str, game: str) -> str:
    log, error = play(module, game, "")
    assert not error, error
    return log


def changes(module: str, house_rule: str) -> Iterator[bool]:
    """For each game, whether it ran differently. Leaving some of the given rolls unused is no fault here."""
    for game in SYSTEMS[module][1]:
        log, error = play(module, game, house_rule)
        assert not error or "rolls unused" in error, error
        yield log != by_the_book(module, game)


class Overrides(unittest.TestCase):
    def test_every_listed_name_has_an_override_here(self) -> None:
        for module, (_, _, overrides) in SYSTEMS.items():
            with self.subTest(module):
                self.assertEqual(set(kinds_of(module)), set(overrides))

    def test_each_override_changes_a_game(self) -> None:
        for module, (_, games, overrides) in SYSTEMS.items():
            for name, kind in kinds_of(module).items():
                with self.subTest(module=module, name=name):
                    house_rule = f"override {kind} {name} {overrides[name]}"
                    if name in LIMITS:
                        self.assertTrue(any(LIMITS[name] in play(module, game, house_rule)[1] for game in games))
                    else:
                        self.assertTrue(any(changes(module, house_rule)), f"{house_rule} changed nothing")

    def test_overrides_that_restate_the_book_change_nothing(self) -> None:
        restated = {"modifier": ": previous", "param": "= previous", "rule": "= previous"}
        for module in SYSTEMS:
            kinds = kinds_of(module).items()
            lines = [f"override {kind} {name} {restated[kind]}" for name, kind in kinds if kind in restated]
            with self.subTest(module):
                self.assertFalse(any(changes(module, "\n".join(lines))))

    def test_plumbing_is_not_listed_but_can_be_called_and_looked_up(self) -> None:
        self.assertNotIn("fatigue_words", kinds_of("war_machine"))
        self.assertIn("rule fatigue_words(", fray("rules", "war_machine", "fatigue_words").stdout)
        game = "red.fatigue = serious; expect fatigue_words(red) == \"seriously fatigued\""
        self.assertEqual(play("war_machine", game, "")[1], "")

    def test_a_ratings_figures_show_with_its_rule(self) -> None:
        self.assertIn("most_weeks_trained", fray("rules", "war_machine", "training_factor").stdout)

    def test_each_rulings_example_changes_a_game(self) -> None:
        for module in SYSTEMS:
            self.assertTrue(rulings_of(module))
            for name, example in rulings_of(module):
                with self.subTest(module=module, ruling=name):
                    self.assertTrue(any(changes(module, example)), f"{example} changed nothing")


if __name__ == "__main__":
    unittest.main()
