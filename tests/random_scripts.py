"""A seeded generator of small, well-typed scripts that always end and never fail.

They lean on what could fool an optimiser or a merge of states: records with several names, lists that share storage,
values that outlive the roll that made them, early exits, hooks, and modifiers of every duration.
"""

import random
from collections.abc import Callable

PRELUDE = """record Cell { value = 0, share = 1/2, next: Cell = none, marks = [1], doubled => 2 * self.value }
enum Mood { calm, wary, wild }
extend army { grit = 0 }
let a = 1
let b = 2
let flag = false
let mood = calm
let first = new Cell { }
let second = new Cell { value: 1, next: first }
let alias = second
let xs = [1, 2]
let ys = xs
let grid = [xs, [3, 4]]
army red { troops: 4 }
army blue { troops: 3, grit: 1 }
modifier keen: +1 { group: "mind" }
modifier dull: -1 when us.grit < 2 { group: "mind" }
automatic modifier cornered: +2 when us.troops < 3
blue has dull
table band(n: Int) -> Int { ..0: 0; 1..2: 1; 3: a mod 3; else: 2 }
let counts = [0: 1, 2: 2]
let spare: [Int: Int] = [:]
let piles = [1: counts, 2: spare]
let owed: [Cell: Int] = [:]
army green { troops: 2 }
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.locals: list[str] = []
        self.rules: list[str] = []
        self.names = 0
        self.dice_left = 0
        self.in_loop = self.in_rule = self.in_battle = False

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split())

    def roll(self) -> str:
        if self.dice_left <= 0:
            return self.pick("0 1 2 3")
        self.dice_left -= 1
        return self.one_of(
            lambda: self.pick("d2 d3 d3 d4 (1+1)d2 2d3kh1 2d2kl1 3d2dl1 successes(2,3,2) dF"),
            lambda: f"({self.number(0)} mod 3)d2",
            lambda: self.pick("draw([0,1,1],2)[2] shuffle([2,0]).first"),
            lambda: f"dice(2, {self.pick('2 3')})[{self.pick('1 2')}]",
        )

    def cell(self) -> str:
        return self.pick("first second alias alias second.next")

    def tally(self) -> str:
        return self.pick("counts spare piles[1] piles[2]")

    def number(self, depth: int = 2) -> str:
        def part() -> str:
            return self.number(depth - 1)

        leaves: list[Callable[[], str]] = [
            lambda: self.pick("0 1 2 3 a b a b red.troops blue.grit xs.count"),
            lambda: self.random.choice([*self.locals, "a"]),
            lambda: self.random.choice([*self.locals[-2:], "b"]),
            lambda: f"{self.cell()}.{self.pick('value value doubled marks.count')}",
        ]
        if depth <= 0:
            return self.one_of(*leaves)
        return self.one_of(
            *leaves,
            self.roll,
            self.roll,
            self.roll,
            lambda: f"({part()} {self.pick('+ - +')} {part()})",
            lambda: f"({part()} * {part()} mod 5)",
            lambda: f"{self.pick('min max')}({part()}, {part()})",
            lambda: f"(if {self.truth(depth - 1)} then {part()} else {part()})",
            lambda: f"{self.pick('xs ys grid[1] grid[2]')}[1 + {part()} mod 2]",
            lambda: f"{self.pick('xs ys grid[1]')}[1 + {self.random.choice([*self.rules, 'abs'])}({part()}) mod 2]",
            lambda: f"band({part()})",
            lambda: f"{self.pick('ceil floor round')}({self.cell()}.share * {part()})",
            lambda: f"sum([x + {self.number(0)} for x in {self.pick('xs ys')} if x != {self.number(0)}])",
            lambda: f"{self.pick('sort reverse unique')}({self.pick('xs ys grid[1]')}).{self.pick('first last')}",
            lambda: f"{self.pick('xs ys')}[1 + {part()} mod 2..].{self.pick('count position')}({part()})",
            lambda: f"sum([i * x + y for i, x in {self.pick('xs ys')} for y in grid[2][..i]])",
            lambda: f"modifier_total({self.pick('red blue')})",
            lambda: f"{self.tally()}[{part()} mod 3]",
            lambda: f"sum([k * n for k, n in {self.tally()} {self.pick('+ -')} {self.tally()}])",
            lambda: f"sum(allot(\"Which?\", {part()} mod 3, [k: abs(n) for k, n in {self.tally()}]).keys)",
            lambda: f"(owed[{self.cell()}] + owed.keys.position({self.cell()}))",
            lambda: f"{self.random.choice(self.rules)}({part()})" if self.rules else part(),
        )

    def truth(self, depth: int = 2) -> str:
        def compare() -> str:
            return f"{self.number(depth)} {self.pick('< <= == != > >=')} {self.number(depth - 1)}"

        return self.one_of(
            compare,
            compare,
            compare,
            lambda: self.random.choice(["flag", "alias == first", "xs == ys", "mood > calm", "red has keen"]),
            lambda: f"({compare()} {self.pick('and or')} not {compare()})",
            lambda: f"{self.number(depth - 1)} in {self.pick('xs 1..2 [0,3]')}",
            lambda: "chance(1/3)" if self.roll() not in "0123" else "flag",
        )

    def block(self, depth: int, local: str | None = None, loop: bool = False) -> str:
        outer, was_in_loop = len(self.locals), self.in_loop
        self.locals += [local] if local else []
        self.in_loop |= loop
        body = [self.statement(depth - 1) for _ in range(self.random.randint(1, 3))]
        del self.locals[outer:]
        self.in_loop = was_in_loop
        return "{\n" + "\n".join(body) + "\n}"

    def fresh_name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def declaration(self) -> str:
        value, name = self.number(), self.fresh_name()
        self.locals.append(name)
        return f"let {name} = {value}"

    def loop(self, depth: int) -> str:
        name = self.fresh_name()
        source = self.one_of(lambda: f"1..{self.number(1)} mod 3", lambda: self.pick("[1,2] grid[2] [a]"))
        return f"for {name} in {source} {self.block(depth, name, loop=True)}"

    def leave(self) -> str:
        exits = ["break", "continue"] * self.in_loop + [f"return {self.number(1)}"] * self.in_rule
        return f"if {self.truth(1)} {{ {self.random.choice(exits)} }}" if exits else "flag = not flag"

    def gift(self) -> str:
        what = self.one_of(lambda: self.pick("keen dull cornered"), lambda: f'"Luck" {self.number(1)}')
        lasting = self.random.choice(["", "", " for 1 clash", " for 2 clashes", " for 1 battle", " for 1 day"])
        verb = "drops" if '"' not in what and self.random.random() < 0.3 else "has"
        return f"{self.pick('red blue')} {verb} {what}{lasting}"

    def battle(self, depth: int) -> str:
        if self.in_rule or self.in_battle:
            return self.gift()
        self.in_battle = True
        opening, between = self.statement(0), self.block(depth, loop=True)[1:-1]
        self.in_battle = False
        larger = ["[red, green] attacks blue", "red attacks [green, blue]"]
        sides = self.random.choice(["red attacks blue"] * 3 + larger)
        if "green" in sides:
            between += self.random.choice(["", "if green.on_field { green.leave_battle }\n"])
        return f'battle "Fight": {sides} {{\nif true {{ {opening} }}\nphases 2 {{\nclash{between}}}\n}}'

    def meanwhile(self, depth: int) -> str:
        """It cannot leave a loop or a rule round it, or start a battle that might come inside another."""
        outer = self.in_loop, self.in_rule, self.in_battle
        self.in_loop, self.in_rule, self.in_battle = False, False, True
        before, after = self.block(depth)[1:-1], self.block(depth)[1:-1]
        self.in_loop, self.in_rule, self.in_battle = outer
        return f"meanwhile {{{before}wait {self.pick('1 1 2')} days{after}}}\nwait {self.pick('0 1 1')} days"

    def statement(self, depth: int) -> str:
        outer = len(self.locals)
        simple: list[Callable[[], str]] = [
            lambda: f"{self.random.choice(['a', 'b', *self.locals])} {self.pick('= += -=')} {self.number()} mod 4",
            lambda: f"{self.cell()}.value {self.pick('= +=')} {self.number()} mod 4",
            lambda: f"{self.cell()}.{self.pick('share doubled')} = {self.number(1)} mod 3",
            lambda: f"{self.pick('xs ys grid[1] grid[2] first.marks')}[1] = {self.number()} mod 4",
            lambda: f"{self.pick('xs ys alias.marks')} += [{self.number(1)} mod 3]",
            lambda: self.random.choice(
                ["ys = xs", "xs = ys + [0]", "grid[2] = xs", "first.marks = ys", "xs = grid[1]"]
            ),
            lambda: f"{self.tally()}[{self.number(1)} mod 3] {self.pick('= += -=')} {self.number(1)} mod 3",
            lambda: f"{self.tally()} {self.pick('= += -=')} {self.tally()}",
            lambda: f"{self.tally()} -= [{self.number(1)} mod 3]",
            lambda: f"owed[{self.cell()}] = {self.number(1)} mod 2",
            lambda: f"alias = {self.cell()}",
            lambda: f"{self.pick('first second.next')} = new Cell {{ value: {self.number(1)} mod 3 }}",
            lambda: f"flag = {self.truth()}",
            lambda: f"mood = if {self.truth(1)} then wild else {self.pick('calm wary')}",
            lambda: f'report "Seen {{{self.number(0)} mod 2}}": {self.number()}',
            lambda: "wait 1 day",
            self.gift,
            self.leave,
        ]
        if depth <= 0:
            return self.one_of(*simple)
        text = self.one_of(
            *simple,
            self.declaration,
            self.declaration,
            self.declaration,
            lambda: f"if {self.truth()} {self.block(depth)}",
            lambda: f"if {self.truth()} {self.block(depth)} else {self.block(depth)}",
            lambda: self.loop(depth),
            lambda: self.battle(depth),
            lambda: self.meanwhile(depth),
        )
        assert len(self.locals) - outer <= 1
        return text

    def rule(self) -> str:
        name = f"step{len(self.rules)}"
        self.in_rule, self.locals = True, ["n"]
        self.dice_left = self.random.choice([0, 1])
        text = f"rule {name}(n: Int) -> Int {self.block(2)[:-1]}return {self.number()} mod 7\n}}"
        if self.random.random() < 0.3:
            text += f"\noverride rule {name} = previous + previous(n + 1) mod 2"
        if self.random.random() < 0.3:
            text += f"\n{self.pick('before after')} {name} {{ {self.cell()}.value += n mod 2 }}"
        self.in_rule, self.locals = False, []
        self.rules.append(name)
        return text

    def script(self) -> str:
        rules = [self.rule() for _ in range(self.random.randint(0, 2))]
        self.dice_left = 1
        resolve = (
            f"override rule resolve {{\nif modifier_total(attacker) + {self.roll()} > modifier_total(defender) + 1 "
            "{ foe_of(attacker).troops -= 2 } else { attackers.last.troops -= 1 }\n}\n"
            "after clash { attacker.grit += 1 }"
        )
        self.dice_left = 4
        body = [self.statement(2) for _ in range(self.random.randint(4, 9))]
        watched = ["a", "b", "flag", "mood", "xs", "ys", "grid", "alias == first", "first.value", "alias.doubled"]
        watched += ["counts", "spare", "piles", "owed.values"]
        watched += ["second.next.value", "first.marks", "red.troops", "modifier_total(blue)", *self.locals]
        reports = [f'report "{name}": {name}' for name in self.random.sample(watched, self.random.randint(1, 6))]
        return "\n".join([PRELUDE, *rules, resolve, *body, *reports]) + "\n"


def random_script(seed: int) -> str:
    return Generator(seed).script()
