"""An inbox, with requests in set words or in a person's own."""

import re

from registry import solves
from solver import Solver
from targets import match, step

NAME = r"[A-Z][\w-]+"
NOT_NAMES = {"Email", "Gmail", "Inbox", "Primary"}
AFTER_AUTHOR = r"('?s\b| sent| wrote| wants his)"
DELETION = r"delet|remove|rid of|trash|throw|recycl|don't want|out of my"


def find_sender(request: str, senders: list[str]) -> str:
    named = [name for name in senders if re.search(rf"\b{re.escape(name)}s?\b", request)]

    def is_called_author(name: str) -> bool:
        name = re.escape(name)
        return bool(re.search(rf"(from|by) {name}\b|\b{name}{AFTER_AUTHOR}", request))

    # The recipient may have written too.
    return max(named, key=is_called_author)


def find_recipient(request: str, sender: str) -> str | None:
    """Another name. A sentence's first word has a capital anyway, so its verb must tell."""
    rest = re.sub(rf"\b{re.escape(sender)}s?\b", "them", request, count=1)
    names = re.findall(rf"(?<=[\w,] ){NAME}|^{NAME}(?= (?:wants|needs|is|must|should) )", rest)
    return next((name for name in names if name not in NOT_NAMES), None)


@solves(
    "email-inbox",
    "email-inbox-delete",
    "email-inbox-forward",
    "email-inbox-forward-nl",
    "email-inbox-forward-nl-turk",
    "email-inbox-important",
    "email-inbox-nl-turk",
    "email-inbox-noscroll",
    "email-inbox-reply",
    "email-inbox-star-reply",
)
def handle_the_email(page: Solver) -> None:
    request, _, inbox = page.read().partition("## Primary")
    request = " ".join(request.split())
    reply = re.search(r'"(.+)"', request)
    if reply:
        request = request.replace(reply[0], "")
    # A summary has three lines: the sender, the subject and the start of the text.
    lines = inbox.strip().split("\n")
    previews = dict(zip(lines[::3], lines[2::3], strict=True))
    sender = find_sender(request, list(previews))
    # The sender's name is in the request too.
    page.click(previews[sender].strip())

    if reply:
        page.click("Reply")
        [body] = page.rows("text area")
        page.batch(step("set_value", body, value=reply[1]), step("click", "send"))
    elif re.search(DELETION, request, re.IGNORECASE):
        page.click("delete")
    elif "important" not in request and (recipient := find_recipient(request, sender)):
        page.batch(
            step("click", "Forward"),
            step("set_value", match("to:", "entry"), value=recipient),
            step("click", "send"),
        )
    else:
        page.click("star")
