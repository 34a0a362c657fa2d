"""The TextMate grammar knows the same words as the lexer."""

import json
import re
import unittest

from support import ROOT


def words_coloured_as(*scopes: str) -> list[str]:
    patterns = json.loads((ROOT / "grammar/fray.tmLanguage.json").read_text())["patterns"]
    matches = [pattern["match"] for pattern in patterns if pattern["name"].startswith(scopes)]
    return [word for match in matches for word in re.findall(r"\(\?:([a-z|]+)\)", match)[0].split("|")]


class EditorGrammar(unittest.TestCase):
    def test_reserved_words(self) -> None:
        reserved = re.findall(r'"([a-z]+)" +\{ kind = TOKEN_', (ROOT / "grammar/lexer.re").read_text())
        self.assertCountEqual(words_coloured_as("keyword", "constant.language"), reserved)

    def test_a_text_ends_at_any_closing_quote(self) -> None:
        patterns = json.loads((ROOT / "grammar/fray.tmLanguage.json").read_text(encoding="utf-8"))["patterns"]
        (text,) = [pattern["match"] for pattern in patterns if pattern["name"].startswith("string")]
        for written in ('"Köln"', "“Köln”", "„Köln“"):
            self.assertEqual(re.findall(text, f"say {written} + name"), [written])

    def test_words_that_start_a_declaration(self) -> None:
        starters = re.findall(r'\{"([a-z]+)", TOKEN_', (ROOT / "src/syntax/layout.c").read_text())
        self.assertCountEqual(words_coloured_as("storage"), starters)
