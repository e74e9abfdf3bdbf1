"""Long lists in which each item has the same buttons: posts, and a menu's dishes."""

import re
from collections.abc import Iterator

from registry import solves
from rows import Row
from solutions._panes import scroll_through
from solver import Solver
from targets import match


def buttons_of(page: Solver, user: str, action: str) -> Iterator[Row]:
    """One on each of the user's posts. A post at the pane's edge may not show its author."""
    authors = re.findall(r"@\S+", page.read().strip().partition("\n")[2])
    # An icon's name gains a word while the pointer is on it.
    buttons = scroll_through(page, lambda row: row.role == "button" and row.name.startswith(action))
    return (button for author, button in zip(authors, buttons, strict=True) if author == user)


@solves("social-media")
def act_on_a_post(page: Solver) -> None:
    user, action = page.asked(r'For the user (\S+), click on the "(.+?)" button')
    if action in ("Reply", "Retweet", "Like"):
        page.click(next(buttons_of(page, user, action.lower())))
    else:
        page.click(next(buttons_of(page, user, "more")))
        page.click(f"{action} {user}" if action in ("Mute", "Block") else action)


@solves("social-media-all", "social-media-some")
def act_on_several_posts(page: Solver) -> None:
    action, amount, user = page.asked(r'Click the "(\w+)" button on (\w+) posts? by (\S+)')
    for count, button in enumerate(buttons_of(page, user, action.lower()), start=1):
        page.click(button)
        if str(count) == amount:
            break
    page.click(match("Submit", "button"))


@solves("order-food")
def order_the_dishes(page: Solver) -> None:
    request = page.instruction()
    if by_kind := re.fullmatch(r"Order (\d+) items that are (.+)", request):
        amount, kind = by_kind.groups()
        menu = re.findall(r"(.+)\n(!\[.+)", page.read())
        dishes = [next(dish for dish, icons in menu if f"[{kind}]" in icons)] * int(amount)
    else:
        dishes = request.partition(":")[2].split(",")
    for dish in dishes:
        page.click(match("+", within=dish.strip()))
    page.click("Order!")
