"""A seeded generator of small scripts that make heavy use of dice: pools, summed rolls, two sides and maps.

They lean on what could fool exact odds when it follows many rolls at once: a pool that is read more than once or under
two names, loops that are nearly folds, rolls whose results are tied together late, and reports that share little.
"""

import random
from collections.abc import Callable

PRELUDE = """record Unit { size = 2, skill = 2 }
extend army { foot = 2; horse = 1; stores = [1: 2, 2: 1]; units: [Unit] = []; hand: [Int] = [] }
army red { troops: 3, units: [new Unit { }, new Unit { size: 1, skill: 3 }] }
army blue { troops: 3, foot: 1, horse: 2, units: [new Unit { size: 1 }] }
let a = 1
let b = 2
let c = 0
let kept = [2, 1]
table score(face: Int) -> Int { ..1: -1; 2: 0; else: 2 }
rule high(pool: [Int], least: Int) = count([face for face in pool if face >= least])
rule deep(pool: [Int], n: Int) -> Int = if n <= 0 then sum(pool) else deep(pool, n - 1) + 1
rule nested(n: Int) -> Int = if n <= 0 then d2 else nested(n - 1) + n
rule lose(side: Army, hits: Int) {
  let foot = min(hits, side.foot)
  side.foot -= foot
  side.horse -= min(hits - foot, side.horse)
  side.troops -= hits
}
rule lose_singly(side: Army, hits: Int) {
  for hit in 1..hits {
    if side.foot > 0 { side.foot -= 1 } else if side.horse > 0 { side.horse -= 1 }
  }
}
rule lose_stores(side: Army, hits: Int) { side.stores -= allot("Which?", min(hits, sum(side.stores)), side.stores) }
rule lose_units(side: Army, hits: Int) {
  let left = hits
  for unit in side.units {
    let taken = min(left, unit.size)
    unit.size -= taken
    left -= taken
  }
}
"""

MOST_WAYS = 5000


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pools: list[str] = []
        self.ways = 1
        self.names = 0
        self.repeats = 1

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split())

    def rolled(self, text: str, ways: int, otherwise: str) -> str:
        """Gives the text if plain enumeration can still afford it."""
        if self.ways * ways**self.repeats > MOST_WAYS:
            return otherwise
        self.ways *= ways**self.repeats
        return text

    def fresh_name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def new_pool(self) -> str:
        choices = [
            ("dice(3, 3)", 27), ("dice(4, 2)", 16), ("dice(2, 4)", 16), ("dice(4, 3)", 81), ("dice(2, 3)", 9),
            ("dice(a mod 3, 3)", 9), ("dice(d3, 2)", 14), ("dice(2, 1 + d2)", 13), ("[d3 for i in 1..3]", 27),
            ("[d2, d3, d2]", 12), ("[3, d2, d2]", 4), ("[d2 + d2 for i in 1..2]", 16),
            ("[x for x in [d3 for i in 1..3] if x != 2]", 27), ("[i + d2 for i in 1..3 if d2 == 1]", 27),
            ("[if d2 == 1 then d3 else 2 for i in 1..2]", 16), ("[dice(2, 2)[1] for i in 1..2]", 16),
            ("[if x == 1 then d3 else x for x in dice(2, 3)]", 25), ("[x for x in dice(3, 2) if d2 <= x]", 64),
        ]
        return self.rolled(*self.random.choice(choices), "[3, 1, 2, 1]")

    def test_of(self, name: str) -> str:
        return self.one_of(
            lambda: f"{name} {self.pick('>= == != <')} {self.pick('1 2 2 3 a b')}",
            lambda: f"{name} mod 2 == 0",
            lambda: f"{name} in [1, 3]",
            lambda: f"{name} > red.foot",
            lambda: f"{name} >= {self.pick('sum count')}({self.random.choice([*self.pools, 'kept'])}) mod 3",
            lambda: f"count({self.random.choice([*self.pools, 'kept'])}, {name}) > 1",
        )

    def pool(self, depth: int = 2) -> str:
        def part() -> str:
            return self.pool(depth - 1)

        if depth <= 0 or self.random.random() < 0.35:
            is_known = self.pools and self.random.random() < 0.8
            return self.random.choice(self.pools) if is_known else self.new_pool()
        x = self.fresh_name()
        return self.one_of(
            lambda: f"[{x} for {x} in {part()} if {self.test_of(x)}]",
            lambda: f"[{x} for {x} in {part()} if {self.test_of(x)}]",
            lambda: f"[{self.random.choice([f'{x} + 1', f'score({x})', f'-{x}', f'{x} mod 2'])} for {x} in {part()}]",
            lambda: f"[{x} for {x} in {part()} by {self.random.choice([x, f'-{x}', f'{x} mod 2', f'score({x})'])}]",
            lambda: f"{self.pick('sort sort reverse unique')}({part()})",
            lambda: f"({part()} {self.pick('+ - -')} {part()})",
            lambda: f"({part()} {self.pick('+ -')} {self.pick('[2] [1,3,3] kept')})",
            lambda: f"{part()}[{self.pick('..2 2.. 2..3 ..1 ..b')}]",
            lambda: f"sort({part()})[{self.pick('..2 2.. 2..2')}]",
        )

    def reading(self) -> str:
        x = self.fresh_name()
        return self.one_of(
            lambda: f"sum({self.pool()})",
            lambda: f"sum({self.pool()})",
            lambda: f"count({self.pool()})",
            lambda: f"count({self.pool()}, {self.pick('1 2 3 a')})",
            lambda: f"{self.pick('min max')}({self.pool()} + [2])",
            lambda: f"{self.pick('sort reverse')}({self.pool()} + [2, 0])[{self.pick('1 2')}]",
            lambda: f"high({self.pool()}, {self.pick('2 3 b')})",
            lambda: f"deep({self.pool()}, 2)",
            lambda: f"(if {self.pick('1 3 a')} in {self.pool()} then 2 else 0)",
            lambda: f"(if {self.pick('any all')}([{self.test_of(x)} for {x} in {self.pool()}]) then 1 else 3)",
            lambda: f"{self.pool()}.position(2)",
            self.each_face,
            lambda: f"{self.pick('sum max min count')}([{x} * c + {self.rolled('d2', 4, 'a')} for {x} in [1, 2]])",
            self.end_item,
        )

    def each_face(self) -> str:
        if not self.pools:
            return "b"
        pool, face = self.random.choice(self.pools), self.fresh_name()
        counts = f"[count({pool}, {face}) for {face} in {self.pick('1..3 1..4 [3,1,2] [1,2,3,1]')}]"
        present = f"sum([{face} for {face} in 1..3 if {face} in {pool}])"
        return self.random.choice([present, f"max({counts})", f"min({counts})", f"count({counts}, 1)", f"{counts}[2]"])

    def paired_off(self) -> str:
        ours, theirs, at = self.fresh_name(), self.fresh_name(), self.fresh_name()
        lines = [f"let {ours} = {self.pool(1)}", f"let {theirs} = {self.pool(1)}"]
        other = self.random.choice([at, at, "1", f"max({at} - 1, 1)"])
        turn = f"if {ours}[{at}] > {theirs}[{other}] {{ c += 1 }}"
        return "\n".join([*lines, f"for {at} in 1..min({ours}.count, {theirs}.count) {{ {turn} }}"])

    def gathered(self) -> str:
        name = self.fresh_name()
        self.pools.append(name)
        body = self.rolled(self.random.choice([f"{name} += [d3]", f"{name} += [if d2 == 1 then 1 else d2]"]), 27, "")
        return f"let {name}: [Int] = []\nwhile {name}.count < {3 if body else 0} {{ {body} }}"

    def end_item(self) -> str:
        if not self.pools:
            return "a"
        pool = self.random.choice(self.pools)
        item = self.random.choice([f"{pool}[2]", f"{pool}.last", f"{pool}[1] + {pool}[2]", f"min({pool})"])
        return f"(if {pool}.count > 1 then {item} else 0)"

    def number(self, depth: int = 1) -> str:
        def part() -> str:
            return self.number(depth - 1)

        leaves: list[Callable[[], str]] = [
            lambda: self.pick("1 2 a b c red.foot blue.horse red.troops blue.stores[1]"),
            lambda: self.rolled(*self.random.choice([("d2", 2), ("d3", 3), ("nested(2)", 2), ("(c mod 3)d2", 4)]), "b"),
            self.reading,
            self.reading,
        ]
        if depth <= 0:
            return self.one_of(*leaves)
        return self.one_of(
            *leaves,
            lambda: f"({part()} {self.pick('+ - +')} {part()})",
            lambda: f"({part()} + {part()} + {part()})",
            lambda: f"({self.pick('2 -1')} * {part()} - {part()})",
            lambda: f"{self.pick('min max')}({part()}, {part()})",
            lambda: f"floor({part()} * 2/3)",
            lambda: f"(if {part()} > {part()} then {part()} else 1)",
        )

    def fire(self, side: str) -> str:
        choices = [
            (f"successes({side}.foot, 2, 2) + successes({side}.horse, 3, 2)", 16),
            (f"sum([successes(unit.size, 2, unit.skill - 1) for unit in {side}.units])", 6),
            (f"sum([successes(n, 2, kind) for kind, n in {side}.stores])", 8),
            (f"count([1 for i in 1..{side}.foot if d3 > 1])", 6),
            (f"high(dice({side}.foot + 1, 2), 2)", 6),
            (f"successes(successes({side}.foot, 2, 2), 2, 2)", 7),
        ]
        return self.rolled(*self.random.choice(choices), "1")

    def exchange(self) -> str:
        ours, theirs = self.fresh_name(), self.fresh_name()
        lose = self.pick("lose lose lose_singly lose_stores lose_units")
        lines = [f"let {ours} = {self.fire('red')}", f"let {theirs} = {self.fire('blue')}"]
        lines += [f"{lose}(blue, {ours})", f"{lose}(red, {theirs})"]
        twists = ["", "", f"if {ours} > {theirs} {{ a += 1 }}", f"lose(if {ours} > 0 then red else blue, 1)"]
        lines.insert(self.random.randint(2, 4), self.random.choice(twists))
        return "\n".join(lines)

    def rounds(self) -> str:
        self.repeats = 2
        body = self.one_of(self.exchange, self.exchange, lambda: f"c += {self.number()}")
        self.repeats = 1
        turn = self.fresh_name()
        return self.random.choice([
            f"for {turn} in 1..2 {{\n{body}\nif red.foot == 0 {{ break }}\n}}",
            f"let {turn} = 0\nwhile {turn} < 2 and blue.troops > 0 {{\n{turn} += 1\n{body}\n}}",
        ])

    def loop_over_pool(self) -> str:
        x = self.fresh_name()
        pool = self.pool(1)

        def turn() -> str:
            return self.one_of(
                lambda: f"if {self.test_of(x)} {{ c += 1 }}",
                lambda: f"if {self.test_of(x)} {{ a += {x} }} else {{ c -= 1 }}",
                lambda: f"c += score({x})",
                lambda: f"b = {self.pick('max min')}(b, {x})",
                lambda: f"if {x} > b {{ b = {x} }}",
                lambda: f"c = 2 * c mod 5 + {x}",
                lambda: f"if {self.test_of(x)} {{ {self.pick('break continue')} }}",
                lambda: f"if {self.test_of(x)} {{ kept += [{x}] }}",
                lambda: f"red.troops += {x}",
                lambda: f"a = {x}",
                lambda: self.rolled(f"if {x} == 2 {{ c += d2 }}", 8, ""),
            )

        body = "\n".join(turn() for _ in range(self.random.choice([1, 1, 2])))
        return f"for {x} in {pool} {{\n{body}\n}}"

    def name_pool(self) -> str:
        value, name = self.pool(1), self.fresh_name()
        self.pools.append(name)
        return f"let {name} = {value}"

    def statement(self) -> str:
        def assignment() -> str:
            return f"{self.pick('a b c')} {self.pick('= +=')} {self.number()}"

        return self.one_of(
            self.name_pool,
            self.name_pool,
            assignment,
            assignment,
            self.loop_over_pool,
            self.paired_off,
            self.gathered,
            self.exchange,
            self.rounds,
            lambda: f"if {self.number(0)} > 1 {{ {assignment()} }} else {{ {assignment()} }}",
            lambda: f"{self.random.choice(['kept', 'red.hand', *self.pools])} = {self.pool(1)}",
            lambda: f"{self.random.choice(['kept', 'red.hand', *self.pools])} += [{self.number(0)}]",
            lambda: f"red.stores[1 + {self.number(0)} mod 2] += 1",
            lambda: f'report "Seen {self.pick("once twice {a}")}": {self.number()}',
        )

    def script(self) -> str:
        body = [self.statement() for _ in range(self.random.randint(1, 5))]
        watched = ["a", "b", "c", "c", "sum(kept)", "high(red.hand, 2)", "red.foot", "blue.foot + blue.horse"]
        watched += ["red.troops > blue.troops", "blue.stores", "red.units[2].size", "sum(red.stores)"]
        values = self.random.sample(watched, self.random.randint(1, 4))
        values += [self.number() for _ in range(self.random.randint(0, 2))]
        self.random.shuffle(values)
        reports = [f'report "Figure {number}": {value}' for number, value in enumerate(values)]
        return "\n".join([PRELUDE, *body, *reports]) + "\n"


def random_dice_script(seed: int) -> str:
    return Generator(seed).script()
