"""The exact workloads in Icepool: icepool_peer.py NAME SIZE prints the answer, and the seconds spent computing it."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import icepool  # type: ignore[import]

SIZE_CHART = {-3: -4, -2: -3, -1: -2, 0: 0, 1: 2, 2: 2, 3: 3, 4: 4}


def chance_of_holding(size: int, clash: Callable[[int, int], Any]) -> float:
    @functools.cache
    def holds(ours: int, theirs: int) -> Any:
        if ours <= 0 or theirs <= 0:
            return icepool.Die([ours > 0])

        def after(lost: int, slain: int) -> Any:
            return holds(ours - lost, theirs - slain) if lost or slain else icepool.Reroll

        return clash(ours, theirs).map(after, star=True).simplify()

    return float(holds(size, size).mean())


def risk(size: int) -> float:
    def losses(ours: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, int]:
        won = [one > other for one, other in zip(reversed(ours), reversed(theirs))]
        return won.count(False), won.count(True)

    pools = {count: icepool.d6.pool(count).expand() for count in (1, 2, 3)}
    throws = {(a, b): icepool.map(losses, pools[a], pools[b], star=False) for a in (1, 2, 3) for b in (1, 2)}
    return chance_of_holding(size, lambda ours, theirs: throws[min(ours, 3), min(theirs, 2)])


def ogre_gate(size: int) -> float:
    def pool(lead: int) -> Any:
        dice = 2 + SIZE_CHART[max(-3, min(4, lead))]
        return icepool.d10.highest(dice) if dice > 0 else icepool.d10.lowest(2)

    def lost(ours: int, theirs: int) -> int:
        return (ours < 10) + (theirs > ours) * (2 if theirs == 10 else 1)

    clashes = {lead: icepool.map(lambda a, b: (lost(a, b), lost(b, a)), pool(lead), pool(-lead))
               for lead in range(-size, size + 1)}
    return chance_of_holding(size, lambda ours, theirs: clashes[ours - theirs])


def cancelling(size: int) -> float:
    def read(ours: Any, theirs: Any) -> Any:
        left = ours - theirs
        return left.highest(1).sum(), left.keep_outcomes([6]).size()

    pool = icepool.d6.pool(size)
    both = icepool.multiset_function(read)(pool, pool)
    return float(both.map(lambda top, sixes: 5 + sixes if sixes else top, star=True).mean())


def roll_and_keep(size: int) -> float:
    # Fifteen explosions leave out about as much as Fray may.
    die = icepool.d10.explode(depth=15).reroll([1], depth=1)
    return float(die.highest(size, size // 2).mean())


def fishing(size: int) -> float:
    wound = icepool.d6 >= 5
    rerolled = icepool.d6.map(lambda face: 1 if face == 6 else wound if face >= 3 else 0)
    return float((size @ icepool.d6.map(lambda face: 1 if face == 6 else rerolled)).mean())


def streak(size: int) -> float:
    def read(pool: Any) -> Any:
        return pool.keep_outcomes(range(15, 21)).size(), pool.keep_outcomes(range(1, 10)).size()

    both = icepool.multiset_function(read)(icepool.d20.pool(size))
    return float(both.map(lambda high, low: high >= 10, star=True).mean())


def mixed_dice(size: int) -> float:
    pool = icepool.Pool({icepool.d6: size + 2, icepool.d8: size + 1, icepool.d10: size + 1, icepool.d12: size})
    return float(pool.highest(4).sum().mean())


def paired_off(size: int) -> float:
    return float(icepool.d6.pool(size).sort_pair(">", icepool.d6.pool(size - 2), extra="drop").size().mean())


WORKLOADS: dict[str, Callable[[int], float]] = {
    "risk": risk,
    "ogre_gate": ogre_gate,
    "many_dice": lambda size: float((size @ icepool.d6).mean()),
    "keep_highest": lambda size: float(icepool.d10.highest(size, size // 2).mean()),
    "cancelling": cancelling,
    "cancelled_sum": lambda size: float((icepool.d8.pool(size) - icepool.d8.pool(size - 2)).sum().mean()),
    "roll_and_keep": roll_and_keep,
    "fishing": fishing,
    "streak": streak,
    "mixed_dice": mixed_dice,
    "paired_off": paired_off,
    "matching_sets": lambda size: float(icepool.d10.pool(size).largest_count().mean()),
    "straight": lambda size: float(icepool.d12.pool(size).largest_straight().mean()),
}

if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    start = time.perf_counter()
    answer = WORKLOADS[sys.argv[1]](int(sys.argv[2]))
    print(answer, time.perf_counter() - start)
