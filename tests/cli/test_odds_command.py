"""`fray odds` and its options."""

import itertools
import re
from collections import Counter

from support import fray
from table import SECT_WAR, VALLEY, FolderTest, chances

POOL = 'param n = 1\nparam target = 4\nreport "Hit": (n)d6kh1 >= target\n'


def hit(n: int, target: int) -> float:
    return 1 - ((target - 1) / 6) ** n


class Exact(FolderTest):
    def test_a_lone_expression_is_reported_under_its_own_text(self) -> None:
        (result,) = self.json("odds", "-e", "4d6kh3")["results"]
        ways = Counter(sum(faces) - min(faces) for faces in itertools.product(range(1, 7), repeat=4))
        found = chances(result, "4d6kh3")
        self.assertEqual(found.keys(), ways.keys())
        for total, count in ways.items():
            self.assertAlmostEqual(found[total], count / 1296)
        self.assertEqual((result["method"], result["unresolved"], result["settings"]), ("exact", 0, {}))
        self.assertAlmostEqual(result["reports"][0]["mean"], 15869 / 1296)
        self.assertEqual({outcome["margin"] for outcome in result["reports"][0]["outcomes"]}, {0})

    def test_standard_input(self) -> None:
        (result,) = self.json("odds", "-", stdin=VALLEY)["results"]
        # Only a spotted ambush leaves the raiders a chance: they must beat the other d100 by 94 or more.
        self.assertAlmostEqual(chances(result, "Winner")["Drippin' Blades"], 0.5 * 21 / 9993)
        self.assertIsNone(result["reports"][0]["mean"])

    def test_reports_are_observations_grouped_by_label(self) -> None:
        script = 'for week in 1..2 { report "Week {week}": d2; report "All": week }\nif d4 == 1 { report "Rare": d2 }'
        (result,) = self.json("odds", "-e", script)["results"]
        per_run = {report["label"]: report["per_run"] for report in result["reports"]}
        self.assertEqual(per_run, {"Week 1": 1, "Week 2": 1, "All": 2, "Rare": 0.25})
        self.assertEqual(chances(result, "Rare"), {1: 0.5, 2: 0.5})

    def test_a_count_that_no_report_reads_costs_nothing(self) -> None:
        script = 'let gold = 0\nfor week in 1..300 { gold += d1000 }\nreport "Roll": d6'
        self.assertEqual(self.json("odds", "-e", script)["results"][0]["method"], "exact")

    def test_a_large_pool_in_a_game_that_is_under_way(self) -> None:
        self.write("game.fray", 'let size = 30 + d6\nreport "Sixes": dice(size, 6).count(6)\nreport "Size": size\n')
        self.write("game.journal", 'Fray journal 1\nseed 1\n\nroll "Roll" d6 = 6 typed\n')
        (result,) = self.json("odds", "game.fray", "--journal", "game.journal")["results"]
        self.assertEqual(result["method"], "exact")
        self.assertAlmostEqual(result["reports"][0]["mean"], 6)
        self.assertAlmostEqual(result["reports"][0]["standard_deviation"], 5**0.5)
        self.assertEqual(chances(result, "Size"), {36: 1})

    def test_reports_that_are_solved_apart_keep_their_order(self) -> None:
        script = (
            'let gold = 0; let fame = 0\nreport "First": d2\n'
            'for week in 1..2 { gold += d300; fame += d300; report "Gold {week}": gold; report "Fame {week}": fame }\n'
            'if gold > 300 { report "Rich": true }\nreport "Last": fame'
        )
        (result,) = self.json("odds", "-e", script)["results"]
        self.assertEqual(result["method"], "exact")
        labels = [report["label"] for report in result["reports"]]
        self.assertEqual(labels, ["First", "Gold 1", "Fame 1", "Gold 2", "Fame 2", "Rich", "Last"])

    def test_an_error_in_one_group_of_reports_comes_with_every_roll(self) -> None:
        script = 'let a = 0; let b = 0\nfor i in 1..5 { a += d20; b += d20 }\nreport "A": a\nreport "B": 9 // (b - 5)'
        (rolls,) = re.findall(r"--rolls (\S+)", self.fray("odds", "-e", script, "--optimize", status=1).stderr)
        self.assertIn("divide by zero", self.fray("run", "-e", script, "--rolls", rolls, status=1).stderr)

    def test_jobs_do_not_change_the_method_or_the_figures(self) -> None:
        words = ["odds", "-e", "sum(dice(12, 6) - dice(9, 6))"]
        self.assertEqual(self.json(*words, "--jobs", "1"), self.json(*words, "--jobs", "5"))

    def test_armies_of_one_name_have_their_own_troops(self) -> None:
        script = 'army north "Watch" { troops: d2 }; army south "Watch" { troops: 5 }'
        (result,) = self.json("odds", "-e", script)["results"]
        self.assertEqual(chances(result, "Watch (north): troops"), {1: 0.5, 2: 0.5})
        self.assertEqual(chances(result, "Watch (south): troops"), {5: 1})

    def test_an_error_is_placed_in_the_option_that_has_it(self) -> None:
        for option, value in ("--vary", "nn=1..2"), ("--versus", "absent.fray"):
            self.assertRegex(fray("odds", "-e", POOL, option, value, cwd=self.folder).stderr, f"^{option}:")

    def test_a_script_without_reports_gets_winners_and_troops(self) -> None:
        (result,) = self.json("odds", "-e", VALLEY[: VALLEY.index("report")])["results"]
        labels = " | ".join(report["label"] for report in result["reports"])
        self.assertRegex(labels, r"^Dragano's Valley.*winner \| Drippin' Blades.*troops \| XV Legion.*troops$")

    def test_exploding_dice_leave_almost_nothing_unresolved(self) -> None:
        (result,) = self.json("odds", "-e", "d6!")["results"]
        self.assertEqual(result["method"], "exact")
        self.assertTrue(0 < result["unresolved"] < 1e-12)

    def test_the_text_has_method_mean_bars_and_at_least(self) -> None:
        text = self.fray("odds", "-e", "2d6").stdout
        self.assertRegex(text, r"(?s)Exact.*Mean 7\b.*usually.*at least")
        self.assertRegex(text, r"7 +16\.67% +58\.33% +█")

    def test_no_bin_starts_below_the_lowest_value(self) -> None:
        self.assertNotIn(" 2 to 3 ", self.fray("odds", "-e", "3d6!").stdout)

    def test_a_wide_distribution_is_binned(self) -> None:
        self.assertLess(self.fray("odds", "-e", "100d6").stdout.count("\n"), 40)


class Sampled(FolderTest):
    def test_jobs_do_not_change_a_seeded_result(self) -> None:
        words = ["odds", "-e", VALLEY, "--trials", "5003", "--seed", "7"]
        first = self.json(*words, "--jobs", "1")
        for jobs in ("2", "7"):
            self.assertEqual(self.json(*words, "--jobs", jobs), first)
        self.assertEqual((first["results"][0]["method"], first["results"][0]["trials"]), ("sampled", 5003))

    def test_the_printed_seed_repeats_the_result(self) -> None:
        text = self.fray("odds", "-e", "3d6", "--trials", "500").stdout
        (seed,) = re.findall(r"seed (\d+)", text)
        self.assertEqual(self.fray("odds", "-e", "3d6", "--trials", "500", "--seed", seed).stdout, text)

    def test_margins_are_of_95_percent(self) -> None:
        (result,) = self.json("odds", "-e", "d2", "--trials", "10000", "--seed", "1")["results"]
        self.assertAlmostEqual(result["reports"][0]["outcomes"][0]["margin"], 1.96 * 0.5 / 100, delta=2e-4)

    def test_at_least_the_lowest_value_is_certain(self) -> None:
        self.assertNotIn(">99.99%", self.fray("odds", "-e", "d2", "--trials", "1000").stdout)
        self.assertNotIn(">99.99%", self.fray("odds", "-e", SECT_WAR).stdout)

    def test_giving_up_counts_values_truly(self) -> None:
        script = 'let xs: [Int] = []\nfor i in 1..12 { xs += [d20] }\nreport "It": xs[d12] > sum(xs) / 12'
        self.assertNotIn("`xs` (5 values)", self.fray("odds", "-e", script).stdout)

    def test_giving_up_names_the_line_and_the_values(self) -> None:
        script = 'let hand: [Int] = []\nfor i in 1..12 { hand += [d20] }\nreport "It": hand[d12] > sum(hand) / 12\n'
        self.write("hand.fray", script)
        self.assertRegex(self.fray("odds", "hand.fray").stdout, r"(?s)Sampled.*100,000 trials.*hand\.fray:2.*`hand`")
        done = self.fray("odds", "hand.fray", "--exact", "--max-memory", "8", status=1)
        self.assertIn("--max-memory", done.stderr)

    def test_giving_up_names_the_report_that_is_too_large(self) -> None:
        script = 'let hand: [Int] = []\nlet gold = 0\nfor i in 1..12 { hand += [d20]; gold += d6 }\n'
        script += 'report "Gold": gold\nreport "It": hand[d12] > 3\n'
        (result,) = self.json("odds", "-e", script, "--max-memory", "20")["results"]
        self.assertRegex(result["remedy"], r"Without the report at -e:5, the others")


class Comparisons(FolderTest):
    def test_a_house_rule_cannot_be_on_both_sides(self) -> None:
        rule = "house.bell_curve"
        self.assertIn("both sides", self.fray("odds", "-e", VALLEY, "--with", rule, "--versus", rule, status=2).stderr)

    def setUp(self) -> None:
        super().setUp()
        self.write("pool.fray", POOL)
        self.write("easy.fray", "override param target = 3\n")

    def test_each_way_to_vary(self) -> None:
        for written, values in {"1..3": [1, 2, 3], "1..8:3": [1, 4, 7], "5,2": [5, 2]}.items():
            results = self.json("odds", "pool.fray", "--vary", f"n={written}")["results"]
            self.assertEqual([result["settings"] for result in results], [{"n": n} for n in values])
            for n, result in zip(values, results, strict=True):
                self.assertAlmostEqual(chances(result, "Hit")[True], hit(n, 4))

    def test_varying_two_params(self) -> None:
        words = ["odds", "pool.fray", "--vary", "n=1..3", "--vary", "target=2,6"]
        results = self.json(*words)["results"]
        self.assertCountEqual(
            [result["settings"] for result in results], [{"n": n, "target": t} for n in (1, 2, 3) for t in (2, 6)]
        )
        for result in results:
            self.assertAlmostEqual(chances(result, "Hit")[True], hit(**result["settings"]))
        self.assertRegex(self.fray(*words).stdout, r"2 +97\.22% +30\.56%")

    def test_ranges_that_make_no_sense(self) -> None:
        for written in ("n", "n=", "n=3..1", "n=1..3:0", "n=a,b", "m=1..2", "n=1..100000000"):
            with self.subTest(written):
                self.fray("odds", "pool.fray", "--vary", written, status=2)
        self.fray("odds", "pool.fray", "--vary", "n=1,2", "--vary", "n=3,4", status=2)

    def test_versus_is_without_then_with(self) -> None:
        without, with_it = self.json("odds", "pool.fray", "--versus", "easy.fray")["results"]
        self.assertAlmostEqual(chances(without, "Hit")[True], hit(1, 4))
        self.assertAlmostEqual(chances(with_it, "Hit")[True], hit(1, 3))
        text = self.fray("odds", "pool.fray", "--versus", "easy.fray").stdout
        self.assertRegex(text, r"true +50\.00% +66\.67% +\+16\.67")

    def test_only_a_difference_within_the_margin_is_marked(self) -> None:
        self.write("same.fray", "override param target = 4\n")
        words = ["odds", "pool.fray", "--trials", "2000", "--seed", "1", "--versus"]
        self.assertIn("within the margin", self.fray(*words, "same.fray").stdout)
        self.assertNotIn("within the margin", self.fray(*words, "easy.fray").stdout)


class Errors(FolderTest):
    def test_a_loop_with_no_way_out(self) -> None:
        script = 'let x = 0\nif d20 == 1 {\n  while d6 > 0 { x = 1 }\n}\nreport "X": x'
        self.assertRegex(self.fray("odds", "-e", script, status=1).stderr, "^-e:3:.*never ends")

    def test_a_battle_that_never_ends_meets_the_step_limit(self) -> None:
        script = 'army a { troops: 5 }\narmy b { troops: 5 }\noverride rule resolve { }\nbattle "X": a attacks b'
        self.assertIn("--max-steps", self.fray("odds", "-e", script, "--max-steps", "1000", status=1).stderr)

    def test_the_rolls_given_reproduce_a_rare_error(self) -> None:
        scripts = [
            'report "Share": 100 // (d1000 - 17)',
            'if dice(3, 6)[3] == 5 and 2d6! == 15 and chance(1/7) and pick([1, 2]) == 2 and 2dF < 0 { error("rare") }',
            VALLEY + 'if winner == blades { error("upset") }',
        ]
        for script, method in itertools.product(scripts, (["--exact"], ["--trials", "9000000", "--seed", "1"])):
            with self.subTest(script, method=method):
                done = self.fray("odds", "-e", script, *method, status=1)
                self.assertEqual(done.stdout, "")
                (rolls,) = re.findall(r"--rolls ([-\d,]+)", done.stderr)
                again = self.fray("run", "-e", script, "--rolls", rolls, status=1)
                self.assertEqual(again.stderr.splitlines()[0], done.stderr.splitlines()[0])

    def test_an_error_in_a_sweep_names_the_value(self) -> None:
        self.assertIn("n=-1", self.fray("odds", "-e", POOL, "--vary", "n=-1..1", status=1).stderr)
