"""What the tests of the command share: a scratch folder, two games, and a seat at a running `fray`."""

import fcntl
import os
import pty
import re
import resource
import select
import signal
import struct
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path
from typing import Any

from support import FRAY, fray, fray_json, reports_of

# Only reached when the command hangs; nothing waits this long on purpose.
PATIENCE = 120
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")

VALLEY = """\
use war_machine

army blades "Drippin' Blades" { troops: 145, rating: 80, class: average }
army legion "XV Legion"       { troops: 290, rating: 73, class: fair }

battle "Dragano's Valley": blades attacks legion {
  legion has home_dominion, beaten_before, foe_on_the_march, high_ground
  legion.lay_ambush(50%)
  fight
}

report "Winner": winner
report "Raiders left": blades.troops
"""
# The ambush is spotted, and 80 + 76 loses to 173 + 3 by 20, which costs the raiders 20%.
VALLEY_GAME = ["84", "", "76", "03"]
VALLEY_REPORTS = {"Winner": "XV Legion", "Raiders left": 116}

SECT_WAR = """\
use ogre_gate
override param small_scale = true

army sect "Cloud Gate Sect" { troops: 200, training: 1 }
army bandits "Red Sash Bandits" { troops: 450 }
hero mei "Iron Mei" { army: sect, qi: 4, persuade: 2, athletics: 3 }

battle "The Walls": bandits attacks sect {
  sect has tactical_advantage
  bandits has tactical_disadvantage
  mei does speech
  phases {
    clash
    mei does clear_walls
  }
}

report "Winner": winner
report "Clashes": battle.clashes
report "Sect left": sect.troops
"""


def file_size_limit(size: int | None) -> None:
    """Run in the child, so that its files cannot grow past `size`, as on a full disk."""
    if size is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Seat:
    """A running command, on pipes or on a pseudo-terminal, with both of its outputs read as one."""

    def __init__(self, words: list[str], cwd: Path, terminal: bool, env: dict[str, str], room: int | None) -> None:
        self.terminal = terminal
        self.raw = b""
        self.seen = 0
        if terminal:
            self.reader, theirs_in = pty.openpty()
            self.writer, theirs_out = os.dup(self.reader), os.dup(theirs_in)
            fcntl.ioctl(self.reader, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        else:
            theirs_in, self.writer = os.pipe()
            self.reader, theirs_out = os.pipe()

        def prepare() -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            file_size_limit(room)
            if terminal:
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        usual = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "EDITRC")}
        self.process = subprocess.Popen(
            [FRAY, *words],
            cwd=cwd,
            stdin=theirs_in,
            stdout=theirs_out,
            stderr=theirs_out,
            env=usual | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "HOME": str(cwd)} | env,
            start_new_session=True,
            preexec_fn=prepare,
        )
        os.close(theirs_in)
        os.close(theirs_out)

    @property
    def text(self) -> str:
        return ESCAPES.sub("", self.raw.decode(errors="replace")).replace("\r", "")

    def _read(self) -> bool:
        if not select.select([self.reader], [], [], PATIENCE)[0]:
            raise AssertionError(f"fray fell silent after:\n{self.text[-2000:]}")
        try:
            more = os.read(self.reader, 65536)
        except OSError:  # A pseudo-terminal's way of ending.
            more = b""
        self.raw += more
        return more != b""

    def wait_for(self, pattern: str) -> str:
        """What has been printed since the last wait, up to the end of the pattern."""
        while not (found := re.search(pattern, self.text[self.seen :])):
            if not self._read():
                raise AssertionError(f"fray ended without printing {pattern!r}:\n{self.text[-2000:]}")
        self.seen += found.end()
        return found.string[: found.end()]

    def prompt(self) -> str:
        said = self.wait_for(r"\]\n> ")
        # Keys that arrive before the line editor has taken over would be edited by the terminal's driver instead.
        while self.terminal and termios.tcgetattr(self.reader)[3] & termios.ICANON and self.process.poll() is None:
            os.sched_yield()
        return said

    def wait_until_idle(self) -> None:
        """Ctrl-C stops a read that is under way, and is missed in the instant between an echo and the next read."""
        status = Path(f"/proc/{self.process.pid}/stat")
        while self.process.poll() is None and status.read_text().rpartition(") ")[2][0] != "S":
            os.sched_yield()

    def press(self, keys: str) -> None:
        os.write(self.writer, keys.encode())

    def enter(self, line: str) -> str:
        """Types a line, and gives what is printed up to the next prompt."""
        self.press(line + "\n")
        return self.prompt()

    def finish(self) -> int:
        while self._read():
            pass
        if re.search("Sanitizer|runtime error:", self.text):
            raise AssertionError(self.text[-4000:])
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.kill()
        os.close(self.reader)
        os.close(self.writer)


class FolderTest(unittest.TestCase):
    """Each test has an empty folder, where its commands run."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode()

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def fray(self, *words: str, stdin: str = "", status: int = 0) -> subprocess.CompletedProcess[str]:
        done = fray(*words, cwd=self.folder, stdin=stdin)
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
        return done

    def json(self, *words: str, stdin: str = "") -> Any:
        return fray_json(*words, cwd=self.folder, stdin=stdin)

    def seat(
        self, *words: str, terminal: bool = False, env: dict[str, str] | None = None, room: int | None = None
    ) -> Seat:
        seat = Seat(list(words), self.folder, terminal, env or {}, room)
        self.addCleanup(seat.close)
        return seat

    def play(self, lines: list[str], *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        """Types the lines at game.fray, starting or resuming game.journal."""
        typed = "".join(line + "\n" for line in lines)
        return self.fray("play", "game.fray", "--journal", "game.journal", *words, stdin=typed, status=status)

    def results(self) -> dict[str, Any]:
        """The reports of the game in game.journal."""
        return reports_of(self.json("run", "game.fray", "--journal", "game.journal"))


def chances(result: Any, label: str) -> dict[Any, float]:
    (report,) = [report for report in result["reports"] if report["label"] == label]
    return {outcome["value"]: outcome["probability"] for outcome in report["outcomes"]}
