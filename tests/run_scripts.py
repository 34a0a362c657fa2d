"""Runs scripts that carry their own expected results: run_scripts.py FILE-OR-FOLDER...

A script's `test` blocks are run. Comments can claim more:

    oops  # error: text         `fray check` finds an error on this line with this text, and none on unmarked lines
    oops  # fails: text         `fray run` stops with an error on this line

    #$ run --rolls 84,76,3      a command; the script's name goes after its first word
    #: report Winner = "Orcs"   run: that report's last value, as JSON
    #: chance Winner = "Orcs" 0.25    odds: within 1e-9 if exact, and within 2.5 margins if sampled
    #: mean Total = 12.5        odds: within 1e-8
    #: method exact             odds: how they were found
    #: result 2                 odds: the lines below are about the second result
    #: prints text              the text output has this, with any run of spaces counting as one
    #: omits text               and has not this
    #: stops 7 text             exit status 1, with an error at this line that has this text
    #: refuses text             exit status 2, with this text

Everything that runs is run twice, with the optimiser on and off. A file that claims nothing is there for others to use.
"""

import json
import math
import re
import shlex
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support import errors_of, fray, fray_json, reports_of


@dataclass
class Case:
    script: Path
    words: list[str]
    claims: list[tuple[str, str]] = field(default_factory=list)


def cases_in(script: Path) -> list[Case]:
    text = script.read_text(encoding="utf-8-sig", errors="replace")
    cases = [Case(script, ["test"], [("omits", "FAILED")])] if re.search(r'(?m)^test "', text) else []
    marked = {"error": Case(script, ["check"]), "fails": Case(script, ["run", "--quiet", "--seed", "1"])}
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#$ "):
            cases.append(Case(script, shlex.split(line[3:])))
        elif line.startswith("#: "):
            verb, _, rest = line[3:].strip().partition(" ")
            cases[-1].claims.append((verb, rest))
        elif mark := re.search(r"# (error|fails): (.+)", line):
            marked[mark[1]].claims.append(("stops", f"{number} {mark[2].strip()}"))
    return cases + [case for case in marked.values() if case.claims]


def same(a: object, b: object) -> bool:
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    return math.isclose(a, b, abs_tol=1e-12) if isinstance(a, float) and isinstance(b, int | float) else a == b


def judge_odds(result: Any, verb: str, claim: str) -> str | None:
    if verb == "method":
        return None if result["method"] == claim else f"it was {result['method']}"
    label, _, wanted = claim.partition(" = ")
    report = next((report for report in result["reports"] if report["label"] == label), None)
    if report is None:
        return "there is no such report"
    if verb == "mean":
        return None if abs(report["mean"] - float(wanted)) <= 1e-8 else f"got {report['mean']}"
    value, _, chance = wanted.rpartition(" ")
    found = [outcome for outcome in report["outcomes"] if same(outcome["value"], json.loads(value))]
    probability, margin = (found[0]["probability"], found[0]["margin"]) if found else (0, 0)
    return None if abs(probability - float(chance)) <= max(1e-9, 2.5 * margin) else f"got {probability}"


def judge_results(command: list[str], case: Case) -> Iterator[str]:
    output, index = fray_json(*command, cwd=case.script.parent), 0
    for verb, claim in case.claims:
        fault = None
        if verb == "result":
            index = int(claim) - 1
        elif verb == "report":
            label, _, wanted = claim.partition(" = ")
            value = reports_of(output).get(label, "no such report")
            fault = None if same(value, json.loads(wanted)) else f"got {value!r}"
        elif verb in ("chance", "mean", "method"):
            fault = judge_odds(output["results"][index], verb, claim)
        if fault:
            yield f"{verb} {claim}: {fault}"


def judge_text(command: list[str], case: Case) -> Iterator[str]:
    done = fray(*command, cwd=case.script.parent)
    verbs = [verb for verb, _ in case.claims]
    status = 1 if "stops" in verbs else 2 if "refuses" in verbs else 0
    errors, output = errors_of(done.stderr), re.sub(" +", " ", done.stdout)
    if done.returncode != status or (status == 1 and len(errors) != verbs.count("stops")):
        yield f"exit status {done.returncode}, with {len(errors)} errors:\n{done.stderr}"
    for verb, claim in case.claims:
        line, _, words = claim.partition(" ")
        holds = {
            "prints": re.sub(" +", " ", claim) in output,
            "omits": re.sub(" +", " ", claim) not in output,
            "refuses": claim in done.stderr,
            "stops": any(str(at) == line and words in text for _, at, text in errors),
        }
        if not holds.get(verb, True):
            yield f"{verb} {claim}: not so in\n{done.stdout[-3000:]}{done.stderr}"


RESULT_VERBS = {"report", "chance", "mean", "method", "result"}
TEXT_VERBS = {"prints", "omits", "stops", "refuses"}


def faults_of(case: Case) -> list[str]:
    verbs = {verb for verb, _ in case.claims}
    if not verbs or verbs - RESULT_VERBS - TEXT_VERBS:
        return ["this case claims nothing, or something unknown"]
    faults: list[str] = []
    # Without the optimiser far fewer states merge, so which method is affordable is its business alone.
    runs_once = case.words[0] in ("check", "rules", "disasm") or "method" in verbs
    options: list[list[str]] = [[]] if runs_once else [["--optimize"], ["--no-optimize"]]
    for extra in options:
        command = [case.words[0], case.script.name, *case.words[1:], *extra]
        try:
            faults += judge_results(command, case) if verbs & RESULT_VERBS else []
            faults += judge_text(command, case) if verbs & TEXT_VERBS else []
        except AssertionError as failure:
            faults.append(str(failure))
        if faults:
            return [f"{shlex.join(command)}: {fault}" for fault in faults]
    return []


def main() -> int:
    places = [Path(word) for word in sys.argv[1:]]
    scripts = [script for place in places for script in (sorted(place.rglob("*.fray")) if place.is_dir() else [place])]
    cases = [case for script in scripts for case in cases_in(script)]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(faults_of, cases))
    for case, faults in zip(cases, results, strict=True):
        for fault in faults:
            print(f"{case.script}: {fault}")
    failed = sum(bool(faults) for faults in results)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
