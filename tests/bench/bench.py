"""Times Fray and its peers in turn, checks that their answers agree, and prints Markdown tables.

bench.py [peers] [exact] [stacks] [features]. Icepool takes part if Python can import it, and aacalc2 if Node.js can
find it or AACALC2 is the path of its index.js.
"""

import importlib.util
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support import FRAY, ROOT

HERE = Path(__file__).parent
SCRIPTS = ROOT / "tests" / "scripts"
ROUNDS = 3
Command = list[str | int | Path]


@dataclass(order=True)
class Timing:
    seconds: float
    output: str

    def __str__(self) -> str:
        return f"{1000 * self.seconds:,.{0 if self.seconds > 0.02 else 1}f} ms"


def time_once(command: Command) -> Timing:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return Timing(time.perf_counter() - start, done.stdout.decode())


def race(*commands: Command) -> list[Timing]:
    """Each command's best time. They take turns, so that a busy moment slows them all; short ones take more turns."""
    rounds = [[time_once(command) for command in commands] for _ in range(ROUNDS)]
    while sum(timing.seconds for turn in rounds for timing in turn) < 0.5:
        rounds.append([time_once(command) for command in commands])
    return [min(timings) for timings in zip(*rounds)]


def peak_memory(command: Command) -> str:
    # A child of Python would be charged for Python's own pages.
    measured = ["/usr/bin/time", "--format", "%M", *map(str, command)]
    done = subprocess.run(measured, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return f"{int(done.stderr.split()[-1]) / 1024:.0f} MB"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def ratio(slow: Timing, quick: Timing) -> str:
    return f"{slow.seconds / quick.seconds:.1f}x"


def answer(timing: Timing, wanted: object = True) -> tuple[float, float]:
    """The first report's value, mean or chance of being `wanted`, and its margin."""
    printed = json.loads(timing.output)
    report = printed["results"][0]["reports"][0] if "results" in printed else printed["reports"][0]
    if "value" in report:
        return report["value"], 0
    for outcome in report["outcomes"]:
        if outcome["value"] == wanted and type(outcome["value"]) is type(wanted):
            return outcome["probability"], outcome.get("margin", 0)
    return report["mean"], report.get("mean_margin", 0)


def check_agreement(name: str, ours: tuple[float, float], theirs: float) -> None:
    if not math.isclose(ours[0], theirs, rel_tol=1e-9, abs_tol=3 * ours[1]):
        sys.exit(f"{name}: Fray gives {ours[0]}, and its peer {theirs}")


def peers() -> None:
    header("Workload", "Fray, one core", "Lua 5.4", "Against Lua", "Fray, two cores", "LuaJIT", "Against LuaJIT",
           "Two against one", "Memory")
    for name, size in ("calls", 35), ("ledger", 20_000):
        run: Command = [FRAY, "run", HERE / f"{name}.fray", "--set", f"n={size}", "--format", "json"]
        one, lua = race(run, ["lua5.4", HERE / f"{name}.lua", size])
        check_agreement(name, answer(one), float(lua.output.split()[-1]))
        row(f"`{name}` {size:,}", one, lua, ratio(lua, one), "", "", "", "", peak_memory(run))
    sampled = ("risk", 200_000, True), ("sect_war", 10**6, "Cloud Gate Sect"), ("border_year", 50_000, None)
    for name, size, wanted in sampled:
        odds: Command = [FRAY, "odds", HERE / f"{name}.fray", "--trials", size, "--format", "json", "--jobs"]
        script = HERE / f"{name}.lua"
        one, two, lua, jit = race([*odds, 1], [*odds, 2], ["lua5.4", script, size], ["luajit", script, size])
        for peer in lua, jit:
            check_agreement(name, answer(two, wanted), float(peer.output.split()[-1]))
        row(f"`{name}` {size:,}", one, lua, ratio(lua, one), two, jit, ratio(jit, two), ratio(one, two),
            peak_memory([*odds, 2]))


def exact() -> None:
    cases: list[tuple[str, str, int, Command]] = [
        ("Risk, 100 against 100", "risk", 100, [HERE / "risk.fray", "--set=attackers=100", "--set=defenders=100"]),
        ("Ogre Gate, Strength 10 a side", "ogre_gate", 10, [HERE / "ogre_gate.fray"]),
        ("`300d6`", "many_dice", 300, ["-e", "300d6"]),
        ("`60d10kh30`", "keep_highest", 60, ["-e", "60d10kh30"]),
    ]
    pools = [("cancelling", 11), ("cancelled_sum", 12), ("roll_and_keep", 6), ("roll_and_keep", 10), ("fishing", 36),
             ("streak", 17), ("streak", 40), ("mixed_dice", 10), ("paired_off", 20), ("matching_sets", 100),
             ("straight", 100)]
    for name, size in pools:
        cases.append((f"`{name}` {size}", name, size, [SCRIPTS / "pools" / f"{name}.fray", f"--set=size={size}"]))
    header("Exact odds", "Fray, whole process", "Icepool, computing only", "Against Icepool", "Memory")
    for title, name, size, script in cases:
        command: Command = [FRAY, "odds", *script, "--format", "json"]
        [ours] = race(command)
        if not importlib.util.find_spec("icepool"):
            row(title, ours, "not installed", "", peak_memory(command))
            continue
        printed = [time_once([sys.executable, HERE / "icepool_peer.py", name, size]).output for _ in range(ROUNDS)]
        check_agreement(name, answer(ours), float(printed[0].split()[0]))
        theirs = Timing(min(float(text.split()[1]) for text in printed), "")
        row(title, ours, theirs, ratio(theirs, ours), peak_memory(command))


def aacalc2_module() -> str | None:
    if "AACALC2" in os.environ or not shutil.which("node"):
        return os.environ.get("AACALC2")
    found = subprocess.run(["node", "--print", "require.resolve('aacalc2')"], capture_output=True, text=True)
    return found.stdout.strip() or None


def stacks() -> None:
    header("Mixed stacks", "Fray", "Memory", "aacalc2", "Its memory", "Against aacalc2")
    module = aacalc2_module()
    for k in 4, 8, 16:
        title = f"{10 * k} against {9 * k}"
        command: Command = [FRAY, "odds", SCRIPTS / "stacks" / "karelia.fray", f"--set=k={k}", "--format", "json"]
        if not module:
            row(title, *race(command), peak_memory(command), "not installed", "", "")
            continue
        peer: Command = ["node", HERE / "aacalc2_peer.mjs", module, k]
        ours, theirs = race(command, peer)
        check_agreement(title, answer(ours), float(theirs.output))
        row(title, ours, peak_memory(command), theirs, peak_memory(peer), ratio(theirs, ours))

    large: list[tuple[str, Command]] = [
        ("Risk, 1,000 a side", [HERE / "risk.fray", "--set=attackers=1000", "--set=defenders=1000"]),
        ("A walk on a 200 by 200 grid", [SCRIPTS / "odds" / "walk.fray", "--set=size=200"]),
        ("Ten million states", [HERE / "ten_million.fray", "--exact"]),
    ]
    header("Large chains", "Time", "Memory")
    for title, script in large:
        command = [FRAY, "odds", *script, "--format", "json"]
        [timing] = race(command)
        if json.loads(timing.output)["results"][0]["method"] != "exact":
            sys.exit(f"{title}: the odds were sampled")
        row(title, timing, peak_memory(command))


def features() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        def written(name: str, text: str) -> Path:
            Path(temporary, name).write_text(text)
            return Path(temporary, name)

        def lines(size: int) -> Command:
            text = "".join(f"rule r{i}(n: Int) = n + {i}\ntotal += r{i}(d6)\n" for i in range(size // 2))
            return ["run", written("lines.fray", f'let total = 0\n{text}report "Total": total')]

        def logs(size: int, *options: str) -> Command:
            pair = 'new army "A" { troops: 900, rating: 70 } attacks new army "B" { troops: 700, rating: 80 }'
            script = written("log.fray", f'use war_machine\nfor i in 1..{size} {{ battle "F": {pair} }}')
            return ["run", script, *options]

        def roster(size: int) -> Command:
            written("in.csv", "Name,Troops,Rating\n" + "".join(f"Host {i},{100 + i},70\n" for i in range(size)))
            script = written("turn.fray", 'use war_machine\nuse "in.csv"\nwait 1 week')
            return ["run", script, "--save-roster", Path(temporary, "out.csv")]

        def journal(size: int) -> Command:
            script = written("game.fray", f'let total = 0\nfor i in 0..{size} {{ total += d6 as "forage" }}')
            entries = 'roll "forage" d6 = 4 typed\n' * size
            return ["play", script, "--journal", written("game.journal", f"Fray journal 1\nseed 1\n\n{entries}")]

        def fronts(setting: str) -> Command:
            return ["run", HERE / "fronts.fray", "--quiet", "--seed", 1, "--max-steps", 10**11, "--set", setting]

        cases: list[tuple[str, int, Callable[[int], Command]]] = [
            ("Compile and run, lines", 10_000, lines),
            ("Text log, battles", 1000, logs),
            ("HTML log, battles", 1000, lambda size: logs(size, "--format", "html")),
            ("Roster in and out, armies", 1000, roster),
            ("Campaign of ten years, armies", 1000, lambda size: fronts(f"n={size}")),
            ("Campaign of 1,000 armies, years", 10, lambda size: fronts(f"years={size}")),
            ("Exact Risk against 100, attackers", 100, lambda size: [
                "odds", HERE / "risk.fray", "--exact", "--set", "defenders=100", "--set", f"attackers={size}"]),
            ("Resuming a journal, entries", 10_000, journal),
        ]
        header("Feature", "Size", "Time", "Memory", "Time at ten times the size", "Memory then")
        start: Command = [FRAY, "run", ROOT / "examples" / "draganos_valley.fray"]
        row("One battle from a cold start", 1, *race(start), peak_memory(start), "", "")
        for title, size, make in cases:
            cells: list[object] = []
            for scale in 1, 10:
                command = [FRAY, *make(size * scale)]
                cells += [*race(command), peak_memory(command)]
            row(title, f"{size:,}", *cells)


if __name__ == "__main__":
    for part in peers, exact, stacks, features:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
