"""The manual: its scripts run, its commands print what it shows, and its links lead somewhere.

Each page is worked through from the top, in a folder of its own that starts with a copy of examples/.

- A `fray` block is a whole script. It must run, and its `test` blocks must pass.
- A `fray`, `csv` or `orders` block whose first line is like `# name.fray` is saved under that name. The line stays in
  the file, where it is a comment or a title row.
- In a `console` block, each `$ fray ...` line is run, and may end in `> FILE`; `$ cat FILE` shows a file. The lines
  beneath must appear together and in order, except that `...` skips any number. Those that start with `>` are also
  what is typed. The command must succeed, unless an error is shown.

FRAY_UPDATE=1 rewrites docs/reference/ instead of checking it.
"""

import os
import re
import shlex
import shutil
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from support import ROOT, fray

DOCS = ROOT / "docs"
PAGES = [page for page in [ROOT / "README.md", *sorted(DOCS.glob("*.md"))] if page.exists()]
MODULES = ["core", "terrain", "hunger", "war_machine", "ogre_gate", "campaign"]
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


class Block(NamedTuple):
    line: int
    language: str
    text: str


def blocks_of(page: str) -> Iterator[Block]:
    for found in FENCE.finditer(page):
        yield Block(page.count("\n", 0, found.start()) + 1, found[1], found[2])


def commands_of(console: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each command that can be checked, as words, with the lines shown beneath it."""
    for part in re.split(r"(?m)^\$ ", console)[1:]:
        command, *shown = part.rstrip().splitlines()
        if re.match(r"(build/)?fray |cat ", command):
            yield shlex.split(command, comments=True), shown


def first_missing(shown: list[str], printed: str) -> str | None:
    """The first stretch of the lines shown that was not printed in its turn."""
    rest = "\n" + "".join(line.rstrip() + "\n" for line in printed.splitlines())
    for stretch in re.split(r"(?m)^ *\.\.\.\n", "".join(line.rstrip() + "\n" for line in shown)):
        at = rest.find("\n" + stretch)
        if at < 0:
            return stretch
        rest = rest[at + len(stretch) :]
    return None


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    maxDiff = 4000

    def succeeds(self, folder: Path, *words: str) -> str:
        done = fray(*words, cwd=folder)
        self.assertEqual(done.returncode, 0, done.stdout[-1000:] + done.stderr)
        return done.stdout

    def check_command(self, folder: Path, words: list[str], shown: list[str]) -> None:
        if words[0] == "cat":
            printed = (folder / words[1]).read_text(encoding="utf-8-sig")
        elif words[-2] == ">":
            (folder / words[-1]).write_text(self.succeeds(folder, *words[1:-2]), encoding="utf-8")
            printed = ""
        else:
            typed = "".join(line[2:] + "\n" for line in shown if line.startswith(">"))
            done = fray(*words[1:], cwd=folder, stdin=typed)
            printed = done.stdout + done.stderr
            if not any("error:" in line or '"diagnostics"' in line for line in shown):
                self.assertEqual(done.returncode, 0, done.stderr)
        if missing := first_missing(shown, printed):
            self.fail(f"{shlex.join(words)} does not print:\n{missing}\nIt prints:\n{printed[:6000]}")

    def check_block(self, folder: Path, block: Block) -> None:
        named = re.match(rf"# ([\w-]+\.{block.language})\n", block.text)
        name = named[1] if named else f"unnamed.{block.language}"
        if block.language in ("fray", "csv", "orders"):
            (folder / name).write_text(block.text, encoding="utf-8")
        if block.language == "fray":
            self.succeeds(folder, "run", name, "--seed", "1")
            if re.search(r'(?m)^test "', block.text):
                self.succeeds(folder, "test", name)
        elif block.language == "console":
            for words, shown in commands_of(block.text):
                self.check_command(folder, words, shown)

    def test_examples(self) -> None:
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(ROOT / "examples", Path(folder) / "examples")
                for block in blocks_of(page.read_text(encoding="utf-8")):
                    with self.subTest(f"{page.relative_to(ROOT)}:{block.line}"):
                        self.check_block(Path(folder), block)

    def test_links(self) -> None:
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
                with self.subTest(f"{page.relative_to(ROOT)}: {link}"):
                    path, _, anchor = unquote(link).partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists(), "there is no such file")
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors_of(target))

    def test_reference(self) -> None:
        for module in MODULES:
            with self.subTest(module):
                page = DOCS / "reference" / f"{module}.md"
                printed = self.succeeds(ROOT, "rules", module, "--format", "markdown")
                if os.environ.get("FRAY_UPDATE") == "1":
                    page.write_text(printed, encoding="utf-8")
                self.assertEqual(page.read_text(encoding="utf-8"), printed, "run this test with FRAY_UPDATE=1")
        self.assertCountEqual([page.stem for page in (DOCS / "reference").glob("*.md")], MODULES)

    def test_wrong_output_is_noticed(self) -> None:
        printed = "one\ntwo  \nthree\n"
        self.assertIsNone(first_missing([], printed))
        for shown in ["two"], ["one", "two"], ["one", "...", "three"], ["...", "two", "..."]:
            self.assertIsNone(first_missing(shown, printed))
        for shown in ["tw"], ["wo"], ["one", "three"], ["three", "...", "one"], ["two", "...", "two"]:
            self.assertIsNotNone(first_missing(shown, printed))
