"""A script reads only inside its own folder, unless its user says otherwise, and Fray names the rosters it read."""

from support import fray
from table import FolderTest

SECRET = "Name,Password\nBank,hunter2\n"
ROSTER = "Name,Troops\nOrcs,300\n"


class Reach(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.secret = self.write("Passwords.csv", SECRET)
        self.write("war/forces.csv", ROSTER)

    def assert_refused(self, *words: str) -> str:
        done = fray(*words, cwd=self.folder)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("--allow", done.stderr)
        self.assertNotIn("hunter2", done.stdout + done.stderr)
        return done.stderr

    def test_each_way_out_is_refused(self) -> None:
        (self.folder / "war/link.csv").symlink_to(self.secret)
        (self.folder / "war/up").symlink_to(self.folder)
        self.write("war2/forces.csv", SECRET)
        self.write("war/inner.fray", 'use "../Passwords.csv"\n')
        paths = ["../Passwords.csv", self.secret, "link.csv", "up/Passwords.csv", "../war2/forces.csv", "inner.fray"]
        for path in paths:
            with self.subTest(path):
                self.write("war/game.fray", f'use "{path}"\n')
                self.assert_refused("run", "war/game.fray", "--save-roster", "out.csv")
                self.assertNotIn("out.csv", self.files())

    def test_every_command_keeps_to_it(self) -> None:
        self.write("war/game.fray", 'param roster = "../Passwords.csv"\nuse roster\n')
        for command in ("run", "odds", "play", "check", "test", "rules", "disasm"):
            with self.subTest(command):
                self.assert_refused(command, "war/game.fray")

    def test_a_script_outside_is_refused_too(self) -> None:
        self.write("private.fray", 'say "hunter2"\n')
        self.write("war/game.fray", 'use "../private.fray"\n')
        self.assert_refused("run", "war/game.fray")

    def test_the_error_gives_the_option_that_works(self) -> None:
        self.write("war/game.fray", 'use "../shared/forces.csv"\nreport "Orcs": orcs.troops\n')
        self.write("shared/forces.csv", ROSTER)
        self.assertIn("--allow war/../shared", self.assert_refused("run", "war/game.fray"))
        self.assertIn("300", self.fray("run", "war/game.fray", "--allow", "war/../shared").stdout)

    def test_allowing_one_folder_opens_no_other(self) -> None:
        self.write("shared/forces.csv", ROSTER)
        self.write("war/game.fray", 'use "../Passwords.csv"\n')
        self.assert_refused("run", "war/game.fray", "--allow", "shared")

    def test_a_file_that_the_user_names_may_be_anywhere(self) -> None:
        self.write("shared/forces.csv", ROSTER)
        self.write("rules/house.fray", 'use "parts.fray"\n')
        self.write("rules/parts.fray", "override rule bonus = 5\n")
        script = 'param roster = "forces.csv"\nuse roster\nrule bonus = 0\nreport "Sum": orcs.troops + bonus\n'
        self.write("war/game.fray", script)
        done = self.fray("run", "war/game.fray", "--set", "roster=shared/forces.csv", "--with", "rules/house.fray")
        self.assertIn("305", done.stdout)

    def test_a_house_rules_folder_is_not_opened_to_the_script(self) -> None:
        self.write("house.fray", "\n")
        self.write("war/game.fray", 'use "../Passwords.csv"\n')
        self.assert_refused("run", "war/game.fray", "--with", "house.fray")

    def test_a_journal_cannot_grant_it(self) -> None:
        self.write("private.fray", 'say "hunter2"\n')
        self.write("war/game.fray", 'param roster = "forces.csv"\nuse roster\nsay d6\n')
        for line in (f'set "roster" = "{self.secret}"', 'set "roster" = "Passwords.csv"', 'with "private.fray"'):
            for command in ("run", "play"):
                with self.subTest(line, command=command):
                    self.write("war/game.journal", f'Fray journal 1\nscript "war/game.fray"\nseed 1\n{line}\n')
                    self.assert_refused(command, "war/game.fray", "--journal", "war/game.journal")

    def test_a_journal_on_its_own_terms_reads_no_file(self) -> None:
        files = 'files\ntext "game.fray"\n| use "Passwords.csv"\n| say bank.password\nend\n'
        self.write("game.journal", f'Fray journal 2\nscript "game.fray"\nseed 1\n\n{files}')
        done = self.fray("run", "game.journal", status=1)
        self.assertNotIn("hunter2", done.stdout + done.stderr)

    def test_check_and_the_log_name_each_roster(self) -> None:
        self.write("war/game.fray", 'use "forces.csv"\n')
        self.assertIn("war/forces.csv", self.fray("check", "war/game.fray").stdout)
        self.assertEqual(self.json("check", "war/game.fray")["rosters"], ["war/forces.csv"])
        for form in ("text", "markdown", "html", "json"):
            self.assertIn("forces.csv", self.fray("run", "war/game.fray", "--format", form).stdout)
