"""Each limit of src/base/limits.h from both sides, scripts that are large but fair, and docs/limits.md."""

import re
import resource
import subprocess
import unittest
from typing import Any

from support import FRAY, ROOT, SANITIZED, errors_of, reports_of
from table import VALLEY, VALLEY_GAME, VALLEY_REPORTS, FolderTest, chances

MB = 1 << 20
ADDRESS_SPACE = 3 << 30
costly = unittest.skipIf(SANITIZED, "too slow in a sanitized build")


def limits_in_header() -> dict[str, int]:
    header = (ROOT / "src" / "base" / "limits.h").read_text(encoding="utf-8")
    found = re.findall(r"(?m)^(?: +|#define )(\w+) (?:= )?(?:INT64_C\(|\(\(size_t\))?(\d+)(?: << (\d+))?[,)]", header)
    assert {name for name, _, _ in found} == set(re.findall(r"\w*MAX_\w+", header)), "a limit was not understood"
    return {name: int(number) << int(shift or 0) for name, number, shift in found}


LIMITS = limits_in_header()


def lines(pattern: str, count: int) -> str:
    """The pattern on each line, with $i counting from 0 and $j from 1."""
    return "".join(pattern.replace("$i", str(i)).replace("$j", str(i + 1)) + "\n" for i in range(count))


def cap_address_space() -> None:
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


class LimitTest(FolderTest):
    def gives(self, script: str, expected: Any, *options: str) -> None:
        """The script runs, and reports this as "It"."""
        self.write("game.fray", script)
        self.assertEqual(reports_of(self.json("run", "game.fray", "--quiet", "--seed", "1", *options))["It"], expected)

    def refuses(self, script: str, words: str, *options: str, command: str = "run") -> str:
        """The command stops with these words, and does not exhaust the machine's memory on the way."""
        self.write("game.fray", script)
        done = subprocess.run(
            [FRAY, command, "game.fray", *options],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            timeout=600,
            preexec_fn=cap_address_space,
        )
        self.assertEqual(done.returncode, 1, done.stderr[:2000])
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error:")
        self.assertIn(words.replace(",", ""), done.stderr[:20_000].replace(",", ""))
        return done.stderr


class Files(LimitTest):
    @costly
    def test_source_bytes(self) -> None:
        most = LIMITS["MAX_SOURCE_BYTES"]
        script = 'report "It": 1\n#'.ljust(most, "x")
        self.gives(script, 1)
        self.refuses(script + "x", f"limit of {most // MB} MB")

    @costly
    def test_source_bytes_are_summed_over_files(self) -> None:
        most = LIMITS["MAX_SOURCE_BYTES"]
        self.write("half.fray", "#" * (most // 2))
        script = 'use "half.fray"\nreport "It": 1\n#'.ljust(most // 2, "x")
        self.gives(script, 1)
        self.refuses(script + "x", f"limit of {most // MB} MB")

    def test_a_roster_that_is_too_large(self) -> None:
        most = LIMITS["MAX_SOURCE_BYTES"]
        self.write("forces.csv", "Name,Troops,Notes\nGuard,7,".ljust(most + 1, "x"))
        self.refuses('use "forces.csv"', f"limit of {most // MB} MB")

    def test_files_side_by_side(self) -> None:
        most = LIMITS["MAX_FILES"]
        for i in range(most):
            self.write(f"part{i}.fray", f"let x{i} = {i}\n")
        self.gives(lines('use "part$i.fray"', most - 1) + f'report "It": x{most - 2}', most - 2)
        self.refuses(lines('use "part$i.fray"', most), f"limit of {most} files")

    def test_files_in_a_chain(self) -> None:
        most = LIMITS["MAX_FILES"]
        for i in range(1, most):
            self.write(f"part{i}.fray", f'use "part{i + 1}.fray"\n')
        self.write(f"part{most}.fray", "let last = 7\n")
        self.gives('use "part2.fray"\nreport "It": last', 7)
        self.refuses('use "part1.fray"', f"limit of {most} files")

    @costly
    def test_journal_bytes(self) -> None:
        most = LIMITS["MAX_JOURNAL_BYTES"]
        self.write("game.fray", VALLEY)
        self.play(VALLEY_GAME)
        journal = (self.read("game.journal") + "#").ljust(most - 1, "x") + "\n"
        self.write("game.journal", journal)
        self.assertEqual(self.results(), VALLEY_REPORTS)
        self.write("game.journal", journal + "\n")
        self.refuses(VALLEY, f"limit of {most // MB} MB", "--journal", "game.journal")

    def test_use_refuses_other_kinds_of_file(self) -> None:
        for name in ("notes.txt", "notes", "notes.journal", "notes.fray.bak", "notes.csv.txt"):
            path = self.write(name, "private words\n")
            for script in (f'use "{name}"', f'use "{path}"', f'param file = "{name}"\nuse file'):
                with self.subTest(script):
                    message = self.refuses(script, ".csv")
                    self.assertIn(".csv", errors_of(message)[0][2])
                    self.assertNotIn("private words", message)

    def test_use_refuses_a_link_to_another_kind_of_file(self) -> None:
        self.write("notes.txt", "Name,Troops\nGuard,7\n")
        for name in ("link.fray", "link.csv"):
            (self.folder / name).symlink_to("notes.txt")
            self.refuses(f'use "{name}"', "not an ordinary .fray or .csv file")


class Nesting(LimitTest):
    MOST = LIMITS["MAX_NESTING"]
    WORDS = f"limit of {MOST} levels"

    def test_a_long_sum(self) -> None:
        start = 'let x = d1\nreport "It": x'
        self.gives(start + " + x" * self.MOST, self.MOST + 1)
        for count in (self.MOST + 1, 100_000):
            self.refuses(start + " + x" * count, self.WORDS)

    def test_a_long_else_if_chain(self) -> None:
        def chain(count: int) -> str:
            branches = "".join(f" else if x == {i} {{ y = {i} }}" for i in range(1, count + 1))
            return f'let x = d1 * {count}\nlet y = 0\nif x == 0 {{ }}{branches}\nreport "It": y'

        # The first `if` and the last branch's statement take levels of their own.
        self.gives(chain(self.MOST - 2), self.MOST - 2)
        for count in (self.MOST - 1, 20_000):
            self.refuses(chain(count), self.WORDS)

    def test_blocks(self) -> None:
        def blocks(count: int) -> str:
            return "let x = d1\n" + "if x == 1 {\n" * count + "x = 2\n" + "}\n" * count + 'report "It": x'

        self.gives(blocks(self.MOST // 2), 2)
        for count in (self.MOST // 2 + 1, 20_000):
            self.refuses(blocks(count), self.WORDS)

    def test_brackets(self) -> None:
        self.gives('report "It": ' + "(" * self.MOST + "1" + ")" * self.MOST, 1)
        self.refuses('report "It": ' + "(" * 100_000 + "1" + ")" * 100_000, self.WORDS)

    def test_other_things_that_nest(self) -> None:
        for before, after in (("abs(", ")"), ("- ", ""), ('"{', '}"'), ("if true then 1 else ", "")):
            with self.subTest(before):
                self.write("game.fray", f"let x = {before * 100}1{after * 100}")
                self.fray("run", "game.fray")
                self.refuses(f"let x = {before * 20_000}1{after * 20_000}", self.WORDS)

    def test_lists_written_inside_one_another(self) -> None:
        self.gives("let x = " + "[" * self.MOST + "1" + "]" * self.MOST + '\nreport "It": x.count', 1)
        for count in (self.MOST + 1, 100_000):
            self.refuses("let x = " + "[" * count + "1" + "]" * count, self.WORDS)

    def test_lists_wrapped_a_level_at_a_time(self) -> None:
        script = "let x0 = d1\n" + lines("let x$j = [x$i]", self.MOST)
        self.gives(script + f'report "It": x{self.MOST} == [x{self.MOST - 1}]', True)
        self.refuses(script + f"let more = [x{self.MOST}]", self.WORDS)

    def test_types_that_wait_on_one_another(self) -> None:
        def chain(count: int, gives: str = "") -> str:
            return lines(f"rule r$i {gives} = r$j", count - 1) + f'rule r{count - 1} = 7\nreport "It": r0'

        most = LIMITS["MAX_INFERENCE_DEPTH"]
        # Each rule is a level, and so is its body.
        self.gives(chain(most // 2), 7)
        self.refuses(chain(most // 2 + 1), f"limit is {most} levels")
        self.gives(chain(2 * most, "-> Int"), 7)


class Declarations(LimitTest):
    def test_locals(self) -> None:
        def rule(count: int) -> str:
            body = "let x0 = d1\n" + lines("let x$j = x$i + 1", count - 1)
            return f'rule last -> Int {{\n{body}return x{count - 1}\n}}\nreport "It": last'

        most = LIMITS["MAX_LOCALS"]
        self.gives(rule(most), most)
        self.refuses(rule(most + 1), f"limit of {most} variables")

    def test_parameters(self) -> None:
        def rule(count: int) -> str:
            names = [f"p{i}" for i in range(count)]
            heading = ", ".join(f"{name}: Int" for name in names)
            return f'rule total({heading}) = {" + ".join(names)}\nreport "It": total({", ".join(["d1"] * count)})'

        most = LIMITS["MAX_PARAMETERS"]
        self.gives(rule(most), most)
        self.refuses(rule(most + 1), f"limit of {most} parameters")

    def test_fields(self) -> None:
        def record(count: int) -> str:
            return f'record Wide {{\n{lines("f$j = $j", count)}}}\nreport "It": copy(new Wide {{}}).f{count}'

        most = LIMITS["MAX_FIELDS"]
        self.gives(record(most), most)
        self.refuses(record(most + 1), f"limit of {most} fields")

    def test_record_types(self) -> None:
        most = LIMITS["MAX_RECORD_TYPES"]
        records = "record R$j { x = $j }"
        # The library's records count too, so the line of the refusal tells how many are left for a script.
        ((_, line, _),) = errors_of(self.refuses(lines(records, most + 1), f"limit of {most} kinds of record"))
        room = line - 1
        self.assertGreater(room, most - 100)
        self.gives(lines(records, room) + f'let last = new R{room} {{}}\nreport "It": last.x', room)

    def test_table_rows(self) -> None:
        def table(count: int) -> str:
            return f'table next(n: Int) -> Int {{\n{lines("$i: $j", count)}}}\nreport "It": next(d1 * {count - 1})\n'

        most = LIMITS["MAX_TABLE_ROWS"]
        self.gives(table(most), most)
        self.refuses(table(most + 1), f"limit of {most} rows")

    def test_errors(self) -> None:
        most = LIMITS["MAX_ERRORS"]
        for count in (most, most + 1, 20_000):
            printed = self.refuses(lines("oops$i", count), f"stops looking after {most} errors", command="check")
            self.assertEqual([line for _, line, _ in errors_of(printed)], list(range(1, most + 1)))
        self.assertNotIn("stops looking", self.refuses(lines("oops$i", most - 1), "oops0", command="check"))


class Values(LimitTest):
    def test_call_depth(self) -> None:
        most = LIMITS["MAX_CALL_DEPTH"]
        rule = "rule depth(n: Int) -> Int = if n == 1 then 1 else depth(n - 1) + 1\n"
        self.gives(rule + f'report "It": depth({most})', most)
        # The optimiser may inline a call, which then takes no place on the stack.
        self.refuses(rule + f'report "It": depth({most + 1})', f"limit of {most} calls", "--no-optimize")
        self.refuses(rule + 'report "It": depth(0)', f"limit of {most} calls")

    def test_dice(self) -> None:
        most = LIMITS["MAX_DICE"]
        for roll in ("{}d1", "(d1 * {})d1", "sum(dice({}, 1))", "successes({}, 1, 1)"):
            with self.subTest(roll):
                self.gives(f'report "It": {roll.format(most)}', most)
                self.refuses(f'report "It": {roll.format(most + 1)}', f"limit is {most}")

    def test_sides(self) -> None:
        most = LIMITS["MAX_SIDES"]
        for roll in ("d{}", "d({})", "sum(dice(1, {}))"):
            with self.subTest(roll):
                self.gives(f'report "It": {roll.format(most)}', most, "--rolls", str(most))
                self.refuses(f'report "It": {roll.format(most + 1)}', f"limit is {most}")

    def test_the_most_dice_with_the_most_sides(self) -> None:
        count, sides = LIMITS["MAX_DICE"], LIMITS["MAX_SIDES"]
        self.gives(f'report "It": round({count}d{sides} * 100 / {count * sides})', 50)

    @costly
    def test_list_items(self) -> None:
        most = LIMITS["MAX_LIST_ITEMS"]
        words = f"limit of {most} items"
        for making in ("1..{}", "[i for i in 1..{}]", "[0] + (2..{})"):
            with self.subTest(making):
                script = f'let xs = {making}\nreport "It": xs.count'
                self.gives(script.format(most), most)
                self.refuses(script.format(most + 1), words)
        self.refuses(f'let xs = 1..{most}\nxs += [d1]\nreport "It": xs.count', words)

    def test_lists_far_past_the_limit(self) -> None:
        words = f"limit of {LIMITS['MAX_LIST_ITEMS']} items"
        self.refuses('let xs = 1..9_000_000_000_000_000_000\nreport "It": xs.count', words)
        self.refuses('let xs = [d1]\nfor i in 1..99 { xs += xs }\nreport "It": xs.count', words)

    def test_text_bytes(self) -> None:
        most = LIMITS["MAX_TEXT_BYTES"]
        words = f"limit of {most} bytes"
        full = f'let part = "{"x" * (most // 100)}"\nlet text = ""\nfor i in 1..100 {{ text += part }}\n'
        self.gives(full + 'report "It": text.count', most)
        for longer in ('text + "x"', '"{text}x"', 'join_texts([text, ""], "x")'):
            with self.subTest(longer):
                self.refuses(full + f'report "It": count({longer})', words)

    def test_keys_in_a_map(self) -> None:
        most = LIMITS["MAX_MAP_KEYS"]
        full = f"let full = [key: 1 for key in 1..{most}]\n"
        self.gives(full + 'report "It": full.count', most)
        for larger in ("full[0] = 1", "full += [0: 1]", f"full = [key: 1 for key in 0..{most}]"):
            with self.subTest(larger):
                self.refuses(f'{full}{larger}\nreport "It": full.count', f"limit of {most:,} keys")

    def test_a_list_that_is_small_in_memory_and_vast_in_print(self) -> None:
        lists = "let x0 = [d1]\nlet y0 = [d1]\n" + lines("let x$j = [x$i, x$i]\nlet y$j = [y$i, y$i]", 60)
        self.refuses(lists + 'report "It": "{x60}"', f"limit of {LIMITS['MAX_TEXT_BYTES']} bytes")
        self.refuses(lists + 'report "It": x60 == y60', "--max-steps", "--max-steps", "1000000")


class Steps(LimitTest):
    def test_the_limit_is_the_one_given(self) -> None:
        script = 'let n = 0\nwhile n < 100_000 { n += d1 }\nreport "It": n'
        self.gives(script, 100_000, "--max-steps", "100000000")
        self.refuses(script, "limit of 100,000 steps", "--quiet", "--max-steps", "100000")

    @costly
    def test_the_default(self) -> None:
        script = 'let n = 1\nwhile n > 0 { n = 1000000d6 }\nreport "It": n'
        self.refuses(script, f"limit of {LIMITS['DEFAULT_MAX_STEPS']} steps", "--quiet")

    def test_work_inside_a_builtin_is_counted(self) -> None:
        start = 'let xs = 1..100_000\nlet text = "{xs}"\nlet n = 0\n'
        for work in ("sum(xs)", "max(xs)", "count(xs + xs)", "count(text + text)", 'count("{xs}")', "100000d6"):
            with self.subTest(work):
                script = start + f'for i in 1..1000 {{ xs[1] = i; n += {work} }}\nreport "It": n'
                self.refuses(script, "limit of 10,000,000 steps", "--quiet", "--max-steps", "10000000")

    def test_a_long_wait(self) -> None:
        self.refuses("wait 9_000_000_000_000 days", "--max-steps", "--max-steps", "1000000")

    def test_each_command_that_runs_a_script(self) -> None:
        endless = "let n = 1\nwhile n > 0 { n += 1 }\n"
        for command, script in (("odds", endless + 'report "It": n'), ("test", f'test "It" {{\n{endless}}}')):
            with self.subTest(command):
                self.refuses(script, "--max-steps", "--max-steps", "100000", command=command)

    def test_sampling_counts_each_trial_afresh(self) -> None:
        self.fray("odds", "-e", "100d6", "--trials", "10000", "--max-steps", "10000")


class Memory(LimitTest):
    HOARD = 'let xs: [[Int]] = []\nfor i in 1..{} {{ xs += [i..i + 99_999] }}\nreport "It": xs.count'

    def test_the_limit_is_the_one_given(self) -> None:
        self.gives(self.HOARD.format(20), 20, "--max-memory", "128")
        self.refuses(self.HOARD.format(20), "memory limit of 8 MB", "--max-memory", "8")

    @costly
    def test_the_default(self) -> None:
        self.refuses(self.HOARD.format(100_000), f"memory limit of {LIMITS['DEFAULT_MAX_MEMORY'] // MB} MB")

    def test_sampled_odds(self) -> None:
        options = ["--trials", "4", "--jobs", "2", "--max-memory", "8"]
        self.refuses(self.HOARD.format(1000), "memory limit of 8 MB", *options, command="odds")

    def test_garbage_is_collected(self) -> None:
        script = """record Link { next: Link = none, name = "", items = [0] }
        let last = new Link {}
        for i in 1..100_000 {
          last = new Link { name: "Link {i}", items: i..i + 50 }
          last.next = new Link { next: last }
        }
        report "It": last.next.next.name"""
        self.gives(script, "Link 100000", "--max-memory", "8")

    def test_a_long_chain_of_records_survives_collection(self) -> None:
        script = """record Link { next: Link = none }
        let head: Link = none
        for i in 1..500_000 { head = new Link { next: head } }
        let n = 0
        while head != none { n += 1; head = head.next }
        report "It": n"""
        self.gives(script, 500_000)

    @costly
    def test_a_million_battles(self) -> None:
        script = """use ogre_gate
        army red { troops: 5_000 }
        army blue { troops: 5_000 }
        let fought = 0
        for i in 1..1_000_000 {
          red.troops = 5_000; blue.troops = 5_000
          battle "Field": red attacks blue
          if battle.over { fought += 1 }
        }
        report "It": fought"""
        self.gives(script, 1_000_000, "--max-memory", "16")

    @costly
    def test_a_war_machine_battle_a_day_for_a_million_days(self) -> None:
        script = """use war_machine
        army red { troops: 500, rating: 60 }
        army blue { troops: 500, rating: 60 }
        let fought = 0
        for i in 1..1_000_000 {
          for each in [red, blue] { each.troops = 500; each.fatigue = fresh; each.routed = false }
          battle "Field": red attacks blue
          if battle.over { fought += 1 }
          wait 1 day
        }
        report "It": fought"""
        self.gives(script, 1_000_000, "--max-memory", "16")


class Odds(LimitTest):
    @costly
    def test_outcomes(self) -> None:
        most = LIMITS["MAX_OUTCOMES"]
        self.assertIn(f"{most:,}", self.fray("odds", "-e", f"d{most}", "--exact").stdout)
        words = f"limit of {most} different values"
        self.refuses(f'report "It": d{most + 1}', words, "--exact", command="odds")
        self.refuses(f'for i in 0..{most} {{ report "It": i }}', words, "--trials", "1", command="odds")

    def test_exact_odds_of_vast_rolls_give_up(self) -> None:
        for roll in (f"d{LIMITS['MAX_SIDES']}", f"{LIMITS['MAX_DICE']}d6"):
            with self.subTest(roll):
                self.refuses(f'report "It": {roll}', f"{roll} can fall in too many ways", "--exact", command="odds")

    def test_what_is_too_wide_for_exact_odds_is_sampled(self) -> None:
        sides = LIMITS["MAX_SIDES"]
        (result,) = self.json("odds", "-e", f'report "It": d{sides} > {sides // 2}', "--seed", "1")["results"]
        self.assertAlmostEqual(chances(result, "It")[True], 0.5, delta=0.02)

    def test_cases_of_vary(self) -> None:
        script = 'param n = 1\nreport "It": n'
        self.assertEqual(len(self.json("odds", "-e", script, "--vary", "n=1..1000")["results"]), 1000)
        self.assertIn("limit of 1000", self.fray("odds", "-e", script, "--vary", "n=1..1001", status=2).stderr)


class LongScripts(LimitTest):
    COUNT = 10_000 if SANITIZED else 100_000

    def test_statements(self) -> None:
        self.gives("let x = d1\n" + lines("if x > $i { x += 1 }", self.COUNT) + 'report "It": x', self.COUNT + 1)

    def test_rules(self) -> None:
        rules = lines("rule r$i(n: Int) = n + 1\nx = r$i(x)", self.COUNT // 2)
        self.gives(f'let x = d1\n{rules}report "It": x', self.COUNT // 2 + 1)

    def test_armies(self) -> None:
        armies = lines("army a$i { troops: 2 }", self.COUNT)
        self.gives(armies + 'report "It": sum([a.troops for a in armies])', 2 * self.COUNT)

    def test_a_roster_whose_rows_refer_to_one_another(self) -> None:
        # The loop turns the optimiser on. Keeping every army in a register would take more than the memory allowed.
        rows = lines("A$i,2,80,high_ground,a$j", 8000) + "A8000,2,80,,\n"
        self.write("forces.csv", "Name,Troops,Rating,Modifiers,Foes beaten\n" + rows)
        script = 'use war_machine\nuse "forces.csv"\nfor i in 1..3 { say d6 }\nbattle "Ford": a0 attacks a1\n'
        self.gives(script + 'wait 3 days\nreport "It": a5.troops', 2, "--max-memory", "400")

    def test_one_long_list(self) -> None:
        self.gives(f'report "It": sum({list(range(self.COUNT))})', sum(range(self.COUNT)))


class Page(unittest.TestCase):
    def test_its_figures_are_the_headers(self) -> None:
        page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
        rows = re.findall(r"(?m)\| ([\d,]+)( MB)? \| `(\w+)` \|$", page)
        figures = {name: int(figure.replace(",", "")) * (MB if unit else 1) for figure, unit, name in rows}
        self.assertEqual(figures, LIMITS)
