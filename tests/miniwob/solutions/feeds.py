"""Long lists in which each item has the same buttons: posts, and a menu's dishes."""

import re
from itertools import pairwise

from registry import solves
from solver import Solver
from targets import match


def posts_by(page: Solver, user: str) -> list[str]:
    """Their texts, each of which is on the line after its author."""
    _, *lines = page.read().strip().split("\n")
    return [text.strip() for author, text in pairwise(lines) if user in author.split()]


def press(page: Solver, icon: str, post: str) -> None:
    """Under the pointer an icon is swapped for another, which takes no click until it loads."""
    page.hover(post)
    button = match(icon, "button", within=post)
    page.hover(button)
    page.wait(1000, until=button)
    page.click(button)


@solves("social-media")
def act_on_a_post(page: Solver) -> None:
    user, action = page.asked(r'For the user (\S+), click on the "(.+?)" button')
    post = posts_by(page, user)[0]
    if action in ("Reply", "Retweet", "Like"):
        press(page, action.lower(), post)
    else:
        press(page, "more", post)
        page.click(f"{action} {user}" if action in ("Mute", "Block") else action)


@solves("social-media-all", "social-media-some")
def act_on_several_posts(page: Solver) -> None:
    action, amount, user = page.asked(r'Click the "(\w+)" button on (\w+) posts? by (\S+)')
    for post in posts_by(page, user)[: None if amount == "all" else int(amount)]:
        press(page, action.lower(), post)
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
