"""Orders at the table and by post, each side's view, and a campaign's pictures."""

import re
import unittest

from support import errors_of
from table import FolderTest

WAR = """\
use war_machine
use campaign
let crown = new Side "The Crown"
let clans = new Side "The Clans"
let guild = new Side "The Guild"
ally(crown, guild)
let city = new Place "Highgate"
let ford = new Place "Otter <Ford>"
let glen = new Place "Glen Dubh"
let port = new Place "Port Ember"
let cove = new Place "Hidden Cove"
road(city, ford, 27); road(ford, glen, 45); road(city, port, 200); road(port, cove, 18)
army guard "Royal Guard" { troops: 612, rating: 85, side: crown, place: city }
army host "Clan Host" { troops: 914, rating: 67, side: clans, place: glen }
army pikes "Guild Pikes" { troops: 345, rating: 75, side: guild, place: port }
army pirates "Pirates" { troops: 238, rating: 58, side: clans, place: cove }
let ambush_site = ford
order rule rest(army: Army, days: Int) { if days > 7 { error("that is too long\\nRest for a week at most.") } }
rule cheat(army: Army) { army.troops *= 2 }
for turn in 1..4 { wait 1 week }
report "Guard": guard.troops
"""


class WarTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", WAR)

    def turn(self, *options: str, status: int = 0, **files: str) -> str:
        for side, text in files.items():
            self.write(f"{side}.orders", text)
            options += ("--orders", "referee.orders" if side == "referee" else f"{side}={side}.orders")
        done = self.fray("play", "game.fray", "--journal", "game.journal", "--seed", "1", *options, status=status)
        return done.stderr if status else done.stdout

    def view(self, side: str, *options: str) -> str:
        return self.fray("run", "game.journal", "--view", side, *options).stdout


class AtTheTable(WarTest):
    def test_a_let_lasts_and_can_be_taken_back(self) -> None:
        self.play(['let van = guard.detach(100, "Van")', "", "van.march_to(ford)"])
        said = self.play(["undo", "undo", "undo", "van.march_to(ford)", "let van = guard.detach(50)", "status"])
        self.assertIn("It has been taken back", said.stderr)
        self.assertRegex(said.stdout, r"Royal Guard detachment +50 ")
        self.assertEqual(self.results(), {"Guard": 562})

    def test_orders_can_fight_a_battle_but_not_wait(self) -> None:
        said = self.play(["wait 2 days", 'battle "Duel": guard attacks pirates', "", "90", "10"])
        self.assertIn("orders cannot `wait`", said.stderr)
        self.assertRegex(said.stdout, r"(?s)Royal Guard win the battle.*Day 1  \[type any orders")

    def test_a_wait_that_has_been_played_cannot_be_edited_unnoticed(self) -> None:
        self.play(["", ""])
        self.write("game.fray", WAR.replace("wait 1 week", "wait 8 days"))
        self.assertIn("no longer matches", self.fray("run", "game.fray", "--journal", "game.journal", status=1).stderr)


class ByPost(WarTest):
    def test_a_bad_order_names_its_line_and_changes_nothing(self) -> None:
        self.turn(referee="")
        before = self.read("game.journal")
        for order, words in (
            ("host.march_to(city)", "`host` is not one of this side's armies"),
            ("pikes.march_to(city)", "`pikes` is not one of this side's armies"),
            ("nobody.march_to(city)", "`nobody` is not one of this side's armies"),
            ("guard.absorb(host)", "`host` is not one of this side's armies"),
            ('army_named("Pirates").march_to(city)', "there is no army of this side's"),
            ("guard.march_to(frod)", "Did you mean `ford`?"),
            ("guard.march_to(ambush_site)", "`ambush_site` is not one"),
            ("guard.march_to(host.place)", "only plain values"),
            ('guard.detach(100, "{host.troops}")', "only plain values"),
            ("guard.detach(d100)", "only plain values"),
            ('guard.detach(10, "Van\\nDay 2: peace")', "must be one line"),
            ("guard.cheat", "not an order"),
            ("guard.troops = 5_000", "not an order"),
            ("let spy = host", "not an order"),
            ('guard has "Luck" +50', "not an order"),
            ('use "secrets.fray"', "not an order"),
            ("guard.rest(8)", "that is too long"),
            ("guard.sally", "is not besieged"),
            ("guard.march_to(", "never closed"),
        ):
            with self.subTest(order):
                refusal = self.turn(clans="host.march_to(ford)", crown=f"guard uses hold\n{order}\n", status=1)
                ((file, line, message),) = errors_of(refusal)
                self.assertEqual((file, line), ("crown.orders", 2))
                self.assertIn(words, message)
                self.assertEqual(self.read("game.journal"), before)

    def test_a_first_turn_that_fails_leaves_no_journal(self) -> None:
        self.turn(crown="guard.sally", status=1)
        self.assertNotIn("game.journal", self.files())

    def test_each_player_has_names_of_their_own(self) -> None:
        self.turn(crown='let van = guard.detach(100, "Van")', clans='let van = host.detach(200, "Fore")')
        log = self.turn(crown="van.march_to(ford)", clans="host.absorb(van)", referee="say crown_van.troops")
        for words in ("Van set out", "Fore join Clan Host", "\n100\n"):
            self.assertIn(words, log)
        self.assertIn("not together", self.turn(crown="guard.absorb(van)", status=1))

    def test_correcting_an_order_leaves_other_battles_as_they_were(self) -> None:
        first = self.turn(crown="guard.march_to(ford)", clans="host.march_to(ford)\npirates.march_to(port)")
        old = self.read("game.journal")
        second = self.turn("--back", "1", crown="guard.march_to(ford)", clans="host.march_to(ford)")
        self.assertEqual(self.read("game-before-back.journal"), old)
        self.assertEqual(["Pirates attack" in log for log in (first, second)], [True, False])
        rolls = [re.findall(r"(?:Royal Guard|Clan Host), combat roll.*", log) for log in (first, second)]
        self.assertEqual((len(rolls[0]), rolls[0]), (2, rolls[1]))

    def test_taking_an_enemys_name_does_not_change_its_dice(self) -> None:
        logs = []
        for name in ("Scouts", "Pirates"):
            crown = f'let van = guard.detach(100, "{name}")\nvan.lay_ambush\nvan.halt'
            logs.append(self.turn(*["--back", "1"] * len(logs), crown=crown, clans="pirates.lay_ambush"))
        self.assertEqual(*(re.findall("Pirates lay an ambush.*", log)[-1] for log in logs))

    def test_what_cannot_be_done_says_why(self) -> None:
        self.turn(referee="")
        self.assertIn("The game has had 1.", self.turn("--back", "2", referee="", status=2))
        self.assertIn("crown (The Crown), clans (The Clans) or guild", self.turn(crwn="", status=2))
        self.assertIn("limit of 1 MB", self.turn(crown="#" * (2 << 20), status=1))
        for _ in range(3):
            self.turn(referee="")
        self.assertIn("Add another `wait`", self.turn(referee="", status=1))


class Views(WarTest):
    def test_a_battle_shows_the_enemys_dice_and_not_its_make_up(self) -> None:
        self.turn(crown="guard.march_to(ford)", clans="host.march_to(ford)")
        for side in ("The Crown", "guild"):
            view = self.view(side)
            self.assertRegex(view, r"Clan Host, combat roll \(d100\): \d+")
            self.assertIn("Clan Host, about 900", view)
            self.assertNotRegex(view, r"914|Rating +67|host\.march|Clan Host set out")
        self.assertIn("Order: guard.march_to(ford)", self.view("crown"))
        self.assertNotRegex(self.view("guild"), "Order:|set out")

    def test_it_stops_where_the_journal_does_and_the_referees_log_says_so(self) -> None:
        self.turn(crown="guard.march_to(glen)")
        self.assertNotRegex(self.view("crown"), r"Day (9|1\d)|Guard: ")
        self.assertRegex(self.fray("run", "game.journal").stdout, r"(?s)Day 4.*The journal ends here.*Day 9")

    def test_an_ally_learns_on_the_next_day_that_it_has_been_left(self) -> None:
        self.turn(referee="")
        self.play(["end_alliance(guild, crown)"])
        self.assertIn("Allies: The Guild", self.view("crown"))
        self.assertNotIn("Allies", self.view("guild"))
        self.turn(referee="")
        view = self.view("crown", "--since", "9")
        self.assertTrue(view.startswith("Day 9: The Crown learn that The Guild are no longer their allies"), view)

    def test_the_referees_json_says_who_knows(self) -> None:
        self.turn(referee='say "Plot"\nsay "News" to everyone\nsay "Note" to [host, pikes]', crown="guard uses hold")
        known = {event.get("text"): event["known_to"] for event in self.json("run", "game.journal")["events"]}
        wanted = {"Plot": [], "News": ["crown", "clans", "guild"], "Note": ["clans", "guild"]}
        wanted["guard uses hold"] = ["crown"]
        self.assertEqual({text: known[text] for text in wanted}, wanted)
        self.assertNotRegex(self.view("clans", "--format", "json"), "known_to|seed")

    def test_an_unknown_side_lists_the_sides(self) -> None:
        refusal = self.fray("run", "game.fray", "--view", "kings", status=2)
        self.assertIn("It can be crown (The Crown), clans (The Clans) or guild (The Guild).", refusal.stderr)
        made = 'use campaign\nlet both = [new Side "{name}" for name in ["A", "B"]]\nsay "For A" to both[1]'
        self.assertIn("For A", self.fray("run", "-e", made, "--view", "A").stdout)
        self.assertIn("It can be A, B.", self.fray("run", "-e", made, "--view", "C", status=1).stderr)


class Rosters(WarTest):
    def test_a_save_that_would_lose_something_is_refused(self) -> None:
        for lines, words in (
            ('meanwhile "The fleet" { wait 1 week }', "The fleet is still waiting"),
            ("ford.fortified = true", "a Place's `fortified`"),
            ("road(glen, cove, 5)", "a new road"),
        ):
            with self.subTest(lines):
                self.write("game.fray", WAR + lines)
                refusal = self.fray("run", "game.fray", "--save-roster", "next.csv", status=1).stderr
                self.assertIn(words, refusal)
                self.assertIn("--journal", refusal)
                self.assertNotIn("next.csv", self.files())


class Pictures(WarTest):
    def test_the_page_opens_with_the_summary_and_a_map_for_each_week(self) -> None:
        self.turn(crown="guard.march_to(ford)", clans="host.march_to(ford)")
        page = self.fray("run", "game.journal", "--format", "html").stdout
        self.assertRegex(page, r"(?s)</h1>\s*<p>[^\n]*Who holds what.*The ledger.*class=\"weeks\".*Order: ")
        self.assertEqual(re.findall(r'<label for="week-\d+">Day (\d+)', page), ["1", "8", "15", "22", "29"])
        self.assertIn("<title>Otter &lt;Ford&gt; (day 6)</title>", page)
        self.assertNotIn("<Ford>", page)
        self.assertNotIn("<script", page)

    def test_a_sides_map_has_only_what_it_sees(self) -> None:
        page = self.fray("run", "game.fray", "--view", "crown", "--format", "html").stdout
        self.assertIn("<title>Hidden Cove</title>", page)
        self.assertNotRegex(page, "Clan|Pirates|345")

    def test_a_long_war_keeps_some_weeks_and_always_the_last(self) -> None:
        page = self.fray("run", "-e", WAR + "wait 1_000 days", "--format", "html").stdout
        days = re.findall(r'<label for="week-\d+">Day (\d+)', page)
        self.assertEqual((days[:2], days[-1]), (["1", "29"], "1029"))

    def test_markdown_comes_in_parts_that_fit_a_chat(self) -> None:
        script = """
            for i in 1..90 { say "Line {i} of the *news*" }
            say_table([["Row {i}", "caf\u00e9"] for i in 1..400])
            say join_texts(["\u00e9_" for i in 1..2_000], "")
        """
        parts = re.split(r"\n<!-- part \d+ -->\n", self.fray("run", "-e", script, "--format", "markdown").stdout)
        for part in parts:
            self.assertLess(len(part), 2_000)
            self.assertEqual(part.count("```") % 2, 0)
        whole = "".join(parts)
        self.assertEqual((whole.count("Row "), whole.count("\u00e9\\_") + whole.count("\u00e9  \n")), (400, 2_000))


if __name__ == "__main__":
    unittest.main()
