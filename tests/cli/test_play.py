"""`fray play`: the prompts, and what can be typed at them."""

import re
import shlex
import termios

from table import COLOUR, SECT_WAR, VALLEY, VALLEY_GAME, VALLEY_REPORTS, FolderTest


class Rolls(FolderTest):
    def test_a_result_or_every_face(self) -> None:
        cases = [
            ("3d6", "11", 11),
            ("3d6", "1 2 6", 9),
            ("3d6", "1,2,6", 9),
            ("d10", "0", 10),
            ("d100", "00", 100),
            ("d100", "03", 3),
            ("d%", "00", 100),
            ("2d10", "0 0", 20),
            ("4d10kh1", "3 0 7 1", 10),
            ("4d10kh1", "0", 10),
            ("2d20kl", "17 4", 4),
            ("4d6dl1", "6 1 5 4", 15),
            ("4dF", "-1 0 -1 -1", -3),
            ("2d6!", "15", 15),
            ("dice(3, 10)[1]", "3 0 4", 10),
            ("successes(4, 10, 7)", "0", 0),
            ("successes(4, 10, 7)", "7 6 0 1", 2),
            ("chance(50%)", "50", True),
            ("chance(50%)", "00", False),
            ('pick(["x", "y", "z"])', "2", "y"),
        ]
        for roll, typed, value in cases:
            with self.subTest(roll=roll, typed=typed):
                (self.folder / "game.journal").unlink(missing_ok=True)
                self.write("game.fray", f'report "It": {roll}\n')
                self.assertEqual(self.play([typed]).stderr, "")
                self.assertEqual(self.results(), {"It": value})

    def test_a_wrong_entry_is_asked_again(self) -> None:
        self.write("game.fray", 'report "It": 3d6\n')
        wrong = ["2", "19", "1 2", "1 2 7", "0 1 2", "1 2 3 4", "ten", "4.5", "9" * 30]
        done = self.play([*wrong, "12"])
        self.assertEqual(done.stderr.count("error:"), len(wrong))
        self.assertEqual(self.results(), {"It": 12})

    def test_the_prompt_names_the_roll_and_its_dice(self) -> None:
        self.write("game.fray", SECT_WAR)
        self.assertRegex(self.play([]).stdout, "Cloud Gate Sect.*2d10, keep the highest")

    def test_only_typed_rolls_are_marked(self) -> None:
        self.write("game.fray", 'let a = d6 as "Mine"\nlet b = d6 as "Theirs"\n')
        log = self.play(["4", ""]).stdout
        self.assertRegex(log, r"Mine.*4 \(typed\)")
        self.assertNotRegex(log, r"Theirs.*\(typed\)")

    def test_players_are_asked_only_for_their_own_rolls(self) -> None:
        self.write("game.fray", VALLEY)
        log = self.play(["", "76"], "--players", "blades").stdout
        (asked,) = [line for line in log.splitlines() if "type the roll" in line]
        self.assertIn("Drippin' Blades", asked)

    def test_a_mistyped_player_leaves_no_journal(self) -> None:
        self.write("game.fray", VALLEY)
        self.fray("play", "game.fray", "--players", "legoin", status=2)
        self.assertEqual(self.files(), ["game.fray"])

    def test_an_unknown_player_is_a_fault_of_the_command_line(self) -> None:
        self.write("game.fray", VALLEY)
        self.assertIn("legion", self.play([], "--players", "legoin", status=2).stderr)


class Questions(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(
            "game.fray",
            'report "Plan": ask("Plan?", ["hold", "harry", "charge"])\n'
            'report "Bonus": ask("Bonus?", -3..3, default: 0)\n'
            'report "On": confirm("Press on?", default: false)\n',
        )

    def test_by_number(self) -> None:
        self.play(["2", "-2", "1"])
        self.assertEqual(self.results(), {"Plan": "harry", "Bonus": -2, "On": True})

    def test_by_a_unique_start(self) -> None:
        done = self.play(["h", "4", "flee", "ha", "4", "3", "y"])
        self.assertEqual(done.stderr.count("error:"), 4)
        self.assertEqual(self.results(), {"Plan": "harry", "Bonus": 3, "On": True})

    def test_nothing_takes_the_default(self) -> None:
        self.play(["", "", ""])
        self.assertEqual(self.results(), {"Plan": "hold", "Bonus": 0, "On": False})

    def test_options_with_one_label_stay_apart(self) -> None:
        armies = 'army a "Guard" { troops: 1 }\narmy b "Guard" { troops: 2 }\n'
        self.write("game.fray", armies + 'report "Men": ask("Who?", [a, b]).troops\n')
        self.play(["2"])
        self.assertEqual(self.results(), {"Men": 2})

    def test_odds_say_how_often_each_option_makes_a_report(self) -> None:
        self.write("game.fray", 'if ask("Risk?", [1, 9]) >= d10 { report "Routed": true }\n')
        shown = self.play(["odds"]).stdout
        self.assertRegex(shown, r"(?s)made in.*1 +10\.00%.*9 +90\.00%")
        self.assertNotIn("100%", shown)

    def test_odds_are_given_for_each_option(self) -> None:
        self.write("game.fray", 'let die = if ask("Axe?", ["small", "great"]) == "small" then 4 else 10\n'
                                'report "Hit": d(die) > 3\n')
        log = self.play(["odds"]).stdout
        self.assertRegex(log, r"small +25\.00%")
        self.assertRegex(log, r"great +70\.00%")


class Rulings(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)

    def test_a_ruling_counts_in_the_clash(self) -> None:
        log = self.play(["84", 'blades has "Gate forced" +21 for 1 clash', "", "76", "3"]).stdout
        self.assertRegex(log, r"Gate forced +\+21")
        self.assertEqual(self.results(), {"Winner": "Drippin' Blades", "Raiders left": 145})

    def test_a_ruling_can_roll(self) -> None:
        self.play(["84", 'blades has "Luck" +3d10', "7 7 7", "", "76", "3"])
        self.assertEqual(self.results()["Winner"], "Drippin' Blades")

    def test_a_faulty_ruling_is_explained_and_changes_nothing(self) -> None:
        faulty = {
            "legoin has ambush": "legion",
            'blades.troops = "many"': "error",
            "let x = 3": "declared",
            "if true {": "never closed",
            "break": "loop",
            'blades.troops = 9_000; error("too late")': "too late",
            'battle "Another": legion attacks blades': "inside another",
        }
        table = self.seat("play", "game.fray")
        table.prompt()
        table.enter("84")
        before = self.read("game.journal")
        for ruling, explanation in faulty.items():
            self.assertIn(explanation, table.enter(ruling))
            self.assertEqual(self.read("game.journal"), before)
        for line in VALLEY_GAME[1:]:
            said = table.enter(line)
        self.assertRegex(said, "Raiders left: +116")

    def test_a_ruling_that_fails_after_its_roll_takes_the_roll_with_it(self) -> None:
        self.play(["84", "blades.troops = 6 // (d6 - 1)", "1", *VALLEY_GAME[1:]])
        self.assertEqual(self.results(), VALLEY_REPORTS)


class Commands(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", VALLEY)

    def test_undo_goes_back_to_the_start(self) -> None:
        self.play(["10", 'legion has "Luck" +5', "", "1", "100", *["undo"] * 7, *VALLEY_GAME])
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_undo_reaches_into_an_earlier_sitting(self) -> None:
        self.play(["84", "", "1", "quit"])
        self.play(["undo", "76", "3"])
        self.assertEqual(self.results(), VALLEY_REPORTS)

    def test_undo_gets_out_of_an_error_in_the_script(self) -> None:
        self.write("game.fray", 'report "Share": 6 // (d6 - 1)\n')
        self.assertIn("zero", self.play(["1", "undo", "3"]).stderr)
        self.assertEqual(self.results(), {"Share": 3})

    def test_looking_changes_nothing_at_any_prompt(self) -> None:
        self.play(VALLEY_GAME, "--seed", "1")
        plain = self.read("game.journal")
        (self.folder / "game.journal").unlink()
        done = self.play([word for line in VALLEY_GAME for word in ("help", "status", "odds", line)], "--seed", "1")
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.read("game.journal"), plain)

    def test_status_shows_troops_and_modifiers(self) -> None:
        self.assertRegex(self.play(["84", "status"]).stdout, "XV Legion +290 .*Higher ground")

    def test_odds_start_from_the_dice_already_rolled(self) -> None:
        self.write("game.fray", 'report "Big": d10 + d10 >= 15\n')
        table = self.seat("play", "game.fray")
        table.prompt()
        self.assertRegex(table.enter("odds"), r"true +21\.00%")
        table.enter("8")
        self.assertRegex(table.enter("odds"), r"true +40\.00%")

    def test_quit_says_how_to_go_on(self) -> None:
        log = self.play(["84", "quit", "", "76"]).stdout
        self.assertIn("fray play game.fray --journal game.journal", log)
        self.assertNotIn("76", log)

    def test_the_command_to_go_on_can_be_pasted(self) -> None:
        self.write("my game.fray", VALLEY)
        (command,) = re.findall("fray (play .*)", self.fray("play", "my game.fray", stdin="84\n").stdout)
        self.fray(*shlex.split(command))

    def test_the_roster_is_saved_as_the_game_ends(self) -> None:
        self.play([*VALLEY_GAME, ""], "--save-roster", "after.csv")
        script = 'use war_machine\nuse "after.csv"\nreport "Men": "{blades.troops} {legion.troops}"'
        self.assertEqual(self.json("run", "-e", script)["reports"][0]["value"], "116 261")


class Terminal(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("game.fray", SECT_WAR)
        self.table = self.seat("play", "game.fray", terminal=True)
        self.opening = self.table.prompt()

    def test_a_whole_sect_war(self) -> None:
        enter = self.table.enter
        self.assertIn("game.journal", self.opening)
        self.assertIn("cannot give 44", enter("44"))
        self.assertIn("failure", enter("4 2"))

        # The sect has 2 dice, -2 for size, +1 training, +2 for a hero and +1 for its walls, less the ruling.
        self.assertIn("Did you mean `sect`?", enter('sekt has "Gate forced" -1 for 1 clash'))
        self.assertRegex(enter('sect has "Gate forced" -1 for 1 clash'), r"Gate forced +-1")
        self.assertRegex(enter(""), "Red Sash Bandits.*2d10, keep the highest")
        self.assertRegex(enter("8 3"), "Cloud Gate Sect.*3d10, keep the highest")
        self.assertIn("Red Sash Bandits win the clash", enter("6"))
        self.assertRegex(enter("undo"), "Cloud Gate Sect.*3d10, keep the highest")
        said = enter("2 9 5")
        self.assertRegex(said, "Red Sash Bandits .*Strength 2, 100 left")
        self.assertRegex(said, "Cloud Gate Sect .*Strength 2, 100 left")

        # Now the sides are even, the ruling has run out, and the feat brings the sect to the cap.
        self.assertNotIn("Gate forced", enter("8"))
        enter("")
        self.assertRegex(enter("3"), "Cloud Gate Sect.*6d10, keep the highest")
        self.assertRegex(enter("1 0 4 4 7 2"), "Winner: +Cloud Gate Sect")
        self.table.press("\n")
        self.assertEqual(self.table.finish(), 0)
        self.assertEqual(self.results(), {"Winner": "Cloud Gate Sect", "Clashes": 2, "Sect left": 100})

    def test_names_are_completed(self) -> None:
        self.table.enter("4")
        self.assertRegex(self.table.enter("band\t has heavens_f\t"), "Ruling: bandits +has heavens_favor")
        self.assertIn("Took back", self.table.enter("und\t"))

    def test_a_line_can_be_edited_and_recalled(self) -> None:
        self.table.enter("4")
        self.assertIn('Ruling: sect has "龙" +1', self.table.enter('oops\x15ect has "龙" +2\x7f1\x01s'))
        self.assertIn('Ruling: sect has "龙" +1', self.table.enter("\x1b[A"))

    def test_any_letter_can_be_typed_with_no_locale(self) -> None:
        self.write("game.fray", VALLEY)
        words = ["play", "game.fray", "--journal", "bare.journal"]
        table = self.seat(*words, terminal=True, env={"LC_ALL": "", "LC_CTYPE": "", "LANG": ""})
        table.prompt()
        table.enter("84")
        table.enter('legion has "Brücke 橋" +5')
        self.assertIn("Brücke 橋", self.read("bare.journal"))

    def test_it_is_in_colour(self) -> None:
        self.assertRegex(self.table.raw.decode(), COLOUR)

    def test_ctrl_d_keeps_the_game_and_restores_the_terminal(self) -> None:
        self.table.enter("4")
        before = self.read("game.journal")
        self.table.press("\x04")
        self.assertEqual(self.table.finish(), 0)
        self.assertEqual(self.read("game.journal"), before)
        self.assertTrue(termios.tcgetattr(self.table.reader)[3] & termios.ECHO)

    def test_ctrl_c_keeps_the_game_and_restores_the_terminal(self) -> None:
        self.table.enter("4")
        self.table.press("half a rul")
        self.table.wait_for("half a rul")
        before = self.read("game.journal")
        self.table.wait_until_idle()
        self.table.press("\x03")
        self.assertIn(self.table.finish(), (0, 130))
        self.assertEqual(self.read("game.journal"), before)
        self.assertTrue(termios.tcgetattr(self.table.reader)[3] & termios.ECHO)
