"""Sums, guesses and games."""

import operator
import re
import time
from functools import cache
from statistics import mean

from registry import solves
from solver import Solver
from targets import match, step


def submit(page: Solver, number: int) -> None:
    [field] = (row for row in page.rows() if row.role in ("entry", "spin button"))
    page.batch(step("set_value", field, value=str(number)), step("click", "Submit"))


@solves("simple-arithmetic")
def work_out_the_sum(page: Solver) -> None:
    left, sign, right = page.asked(r"(\d+) ([-+x]) (\d+) =")
    operation = {"+": operator.add, "-": operator.sub, "x": operator.mul}[sign]
    submit(page, operation(int(left), int(right)))


@solves("simple-algebra")
def solve_for_x(page: Solver) -> None:
    left, sign, right, total = page.asked(r"(x|\d+) ([-+]) (x|\d+) = (\d+)")
    known = int(right if left == "x" else left)
    if sign == "+":
        submit(page, int(total) - known)
    else:
        submit(page, int(total) + known if left == "x" else known - int(total))


@solves("guess-number")
def guess_by_halving(page: Solver) -> None:
    low, high = map(int, page.asked(r"between (\d+)-(\d+)"))
    while low <= high:
        guess = (low + high) // 2
        submit(page, guess)
        feedback = page.read()
        if f"lower than {guess}" in feedback:
            high = guess - 1
        elif f"higher than {guess}" in feedback:
            low = guess + 1
        else:
            return


@solves("generate-number")
def generate_until_one_fits(page: Solver) -> None:
    [wish] = page.asked(r"(less than \d+|greater than \d+|odd|even)")

    def fits(number: int) -> bool:
        match wish.split():
            case ["less", _, limit]:
                return number < int(limit)
            case ["greater", _, limit]:
                return number > int(limit)
        return number % 2 == (wish == "odd")

    while True:
        page.click("Generate")
        if fits(int(page.rows("label")[-1].name)):
            break
    page.click("Submit")


@solves("odd-or-even")
def mark_each_number(page: Solver) -> None:
    numbers = [int(row.name) for row in page.rows() if re.fullmatch(r"-?\d+", row.name)]
    marks = [
        step("click", match("Odd" if number % 2 else "Even", "button", nth=position))
        for position, number in enumerate(numbers, start=1)
    ]
    page.batch(*marks, step("click", "Submit"))


@solves("find-greatest")
def turn_each_card_and_pick_the_greatest(page: Solver) -> None:
    numbers = []
    for position, card in enumerate(page.rows("button")[:-1]):
        page.click(card)
        numbers.append(int(page.rows("button")[position].name))
    page.click(page.rows("button")[numbers.index(max(numbers))])
    page.click("Submit")


@solves("stock-market")
def buy_below_the_limit(page: Solver) -> None:
    started = time.monotonic()
    limit = float(page.asked(r"less than \$(\d+\.\d+)")[0])
    page.hover("Buy")
    while True:
        # The price moves on while the click is on its way. So hold out for a margin, but for
        # less and less of one, since trading ends after ten seconds.
        margin = max(0, 3 - (time.monotonic() - started) / 2)
        price = re.search(r"Stock price: \$(\d+\.\d+)", page.read())
        if price and float(price[1]) <= limit - margin:
            page.click("Buy")
            return


Squares = frozenset[int]
BOARD = frozenset(range(9))
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def has_line(squares: Squares) -> bool:
    return any(squares.issuperset(line) for line in LINES)


@cache
def chance_to_win(mine: Squares, theirs: Squares) -> float:
    """After my move, against a player who overlooks a win or a threat half of the time."""
    free = BOARD - mine - theirs
    if has_line(mine) or not free:
        return float(has_line(mine))

    def after(reply: int) -> float:
        taken = theirs | {reply}
        if has_line(taken):
            return 0
        return max((chance_to_win(mine | {move}, taken) for move in free - {reply}), default=0)

    wins = [square for square in free if has_line(theirs | {square})]
    blocks = [square for square in free if has_line(mine | {square})]
    return (mean(map(after, free)) + mean(map(after, wins or blocks or free))) / 2


@solves("tic-tac-toe")
def play_for_a_win(page: Solver) -> None:
    mine: Squares = frozenset()
    while not has_line(mine):
        squares = page.rows("button")
        if len(squares) != len(BOARD):
            return  # The game is lost or drawn.
        marked = frozenset(i for i, square in enumerate(squares) if "mark" in square.name)
        theirs = marked - mine
        chances = {move: chance_to_win(mine | {move}, theirs) for move in sorted(BOARD - marked)}
        move = max(chances, key=lambda move: (has_line(mine | {move}), chances[move]))
        page.click(squares[move])
        mine |= {move}
