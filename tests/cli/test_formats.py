"""What `run` and `odds` print in each format, and that names stay text in all of them."""

import csv
import io
import re
from html.parser import HTMLParser

from support import reports_of
from table import CONTROLS, VALLEY, VALLEY_REPORTS, FolderTest, chances

WORKED = ["-e", VALLEY, "--rolls", "84,76,03"]


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data + " "


class Formats(FolderTest):
    def test_every_number_can_be_checked_from_the_log(self) -> None:
        facts = [
            "Battle Rating +80", "Battle Rating +73", r"Outnumber 2:1 +\+30", r"Home dominion +\+10",
            r"Beaten them before +\+10", r"Foe on the march +\+30", r"Higher ground +\+20", "84.*spotted", "76",
            "156", "176", r"win by 20 \(row 16-24\)", r"lose 29 \(10%\), 261 left", r"lose 29 \(20%\), 116 left",
        ]
        for form in ("text", "markdown", "html"):
            log = self.fray("run", *WORKED, "--format", form).stdout
            for fact in facts:
                with self.subTest(form, fact=fact):
                    self.assertRegex(Page(log).text if form == "html" else log, fact)

    def test_a_house_rule_names_its_file(self) -> None:
        self.write("steep.fray", "override modifier high_ground: 25\n")
        self.assertRegex(self.fray("run", *WORKED, "--with", "steep.fray").stdout, r"Higher ground.*steep\.fray")

    def test_a_modifier_that_does_not_count_is_shown(self) -> None:
        script = VALLEY.replace("  fight", "  blades has narrow_defile\n  fight")
        self.assertRegex(self.fray("run", "-e", script).stdout, "Narrow defile.*not")

    def test_quiet_is_reports_only(self) -> None:
        self.assertRegex(self.fray("run", *WORKED, "--quiet").stdout, r"\AWinner: +XV Legion\nRaiders left: +116\n\Z")

    def test_the_keys_of_a_run(self) -> None:
        run = self.json("run", *WORKED, "--seed", "18446744073709551615")
        self.assertEqual(run["seed"], "18446744073709551615")
        self.assertEqual([event["result"] for event in run["events"] if event["kind"] == "roll"], [84, 76, 3])
        self.assertEqual(reports_of(run), VALLEY_REPORTS)

    def test_json_values(self) -> None:
        values = {"1/4": 0.25, "1 > 2": False, "a.tactic": None, "a": "Host", "h": "Mei", "t": "Trap", "W.hail": "hail"}
        script = 'army a "Host" { troops: 1 }\nhero h "Mei" { army: a }\ntactic t "Trap"\nenum W { hail "Hailstorm" }\n'
        script += "".join(f'report "{value}": {value}\n' for value in values)
        self.assertEqual(reports_of(self.json("run", "-e", script)), values)
        (result,) = self.json("odds", "-e", script)["results"]
        self.assertEqual({label: list(chances(result, label))[0] for label in values}, values)

    def test_json_has_no_noise_in_its_figures(self) -> None:
        self.assertIn('"probability": 0.07,', self.fray("odds", "-e", "chance(7%)", "--format", "json").stdout)

    def test_csv_is_safe_to_open_in_a_spreadsheet(self) -> None:
        script = 'report "Score": pick(["3-4", "Zürich"]); report "Lead": -3'
        table = self.fray("odds", "-e", script, "--format", "csv").stdout
        self.assertRegex(table, "(?s)^\ufeffreport,.*Score,'3-4,.*Score,Zürich,.*Lead,-3,")

    def test_a_line_cannot_start_a_markdown_table(self) -> None:
        self.assertNotIn("\n:-:", self.fray("run", "-e", 'say "a"; say ":-:"', "--format", "markdown").stdout)

    def test_a_campaigns_last_ledger_comes_before_the_reports(self) -> None:
        script = """
            use campaign
            let town = new Place "Town"
            army guard { troops: 100, side: new Side "Red", place: town }
            wait 3 days
            guard.troops -= 10
            report "Left": guard.troops
        """
        log = self.fray("run", "-e", script).stdout
        self.assertRegex(log, r"(?s)Red.*90.*\nLeft: +90\n$")

    def test_csv_has_a_row_for_each_outcome(self) -> None:
        script = 'param n = 1\nreport "Say \\"when\\", then": d(n)'
        rows = csv.DictReader(io.StringIO(self.fray("odds", "-e", script, "--vary", "n=1,2", "--format", "csv").stdout))
        self.assertEqual(
            [(row["n"], row["report"], row["value"], float(row["probability"])) for row in rows],
            [(n, 'Say "when", then', value, p) for n, value, p in [("1", "1", 1), ("2", "1", 0.5), ("2", "2", 0.5)]],
        )

    def test_pages_are_self_contained_and_have_charts(self) -> None:
        self.write("more.fray", "override param n = 3\n")
        pool = ["odds", "-e", 'param n = 1\nreport "Sum": (n)d6']
        for words in (["run", *WORKED], pool, [*pool, "--vary", "n=1..4"], [*pool, "--versus", "more.fray"]):
            with self.subTest(words):
                html = self.fray(*words, "--format", "html").stdout
                page = Page(html)
                self.assertIn("svg", page.tags)
                self.assertFalse(page.attributes & {"src", "href"})
                self.assertNotRegex(html, r"@import|url\(")


class Names(FolderTest):
    def outputs(self, name: str, form: str) -> list[str]:
        """Everything that the commands print for a game whose army, battle, roll and report have this name."""
        cell = name.replace('"', '""')
        self.write("forces.csv", f'Id,Name,Troops,Rating\nodd,"{cell}",100,900\nplain,Plain,100,50\n')
        self.write(
            "game.fray",
            'use war_machine\nuse "forces.csv"\nparam n = 1\n'
            'battle "{odd}": odd attacks plain { odd has "{odd}" +n; say "{odd}"; fight }\nreport "{odd}": winner\n',
        )
        commands = [["odds"], ["odds", "--vary", "n=1,2"]] + ([] if form == "csv" else [["run"]])
        return [self.fray(*words, "game.fray", "--format", form).stdout for words in commands]

    def test_html(self) -> None:
        name = "</title></svg><blink onclick='x'>\" onload=\"y &amp;"
        for html in self.outputs(name, "html"):
            page = Page(html)
            self.assertIn(name, page.text)
            self.assertNotIn("blink", page.tags)
            self.assertFalse(page.attributes & {"onclick", "onload"})

    def test_markdown(self) -> None:
        for text in self.outputs("``` <b>x</b> [link](there) _y_", "markdown"):
            prose = re.sub(r"(?ms)^(`{3,})text\n.*?^\1$", "", text)
            self.assertIn("link", prose)
            self.assertNotRegex(re.sub(r"\\.", "", prose), r"[`<\[_]")

    def test_a_formula_stays_text_in_csv(self) -> None:
        for text in self.outputs("=1+1", "csv"):
            self.assertIn("=1+1", text)
            self.assertFalse([cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.startswith("=")])

    def test_a_formula_comes_back_from_a_roster_as_it_was(self) -> None:
        self.fray("run", "-e", 'army a "=1+1" { troops: 1 }', "--save-roster", "saved.csv")
        self.assertNotIn(",=", self.read("saved.csv"))
        self.assertEqual(reports_of(self.json("run", "-e", 'use "saved.csv"\nreport "A": a')), {"A": "=1+1"})

    def test_control_characters(self) -> None:
        for form in ("text", "markdown", "html", "csv"):
            for text in self.outputs("a\x1b[31mb\x07c\x08d\x9be\x7f", form):
                self.assertNotRegex(text, CONTROLS)

    def test_json_keeps_a_name_whole(self) -> None:
        name = 'a\x1b[31m"\\龙'
        for text in self.outputs(name, "json"):
            self.assertNotRegex(text, CONTROLS)
        self.assertEqual(reports_of(self.json("run", "game.fray")), {name: name})

    def test_control_characters_at_the_table_and_in_errors(self) -> None:
        self.outputs("a\x1b[31mb\x07c\x9b", "text")
        done = self.play(["status", "odds", 'error("{odd}")', "", "500", "50", "undo", "50", "50"])
        self.assertNotRegex(done.stdout + done.stderr, CONTROLS)
        self.assertEqual(self.play([]).stderr, "")
