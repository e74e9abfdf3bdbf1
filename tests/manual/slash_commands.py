"""Every slash command, with its flags, is one that the TUI describes."""

import re
from collections.abc import Iterator

from pages import typed
from session import new_account
from terminal import Terminal, new_terminal

SYSTEM_PATHS = {"/dev", "/etc", "/opt", "/proc", "/run", "/sys", "/tmp", "/usr", "/var"}
# The words of a command end where its arguments begin.
COMMAND = re.compile(r"/[a-z]+(?: [a-z]+(?= |$))*(?= |$)")
FLAG = re.compile(r"--[a-z-]+")
# The help has no room for every flag. A misuse is answered with all of them.
MISUSES = {"/computer on --none": "Use: /computer on", "/flow run a --none": "Use: /flow"}


def faults() -> Iterator[str]:
    with new_account() as account, new_terminal(account) as terminal:
        usages = _usages(terminal)
    for code in typed():
        found = COMMAND.match(code.text)
        if not found or found[0] in SYSTEM_PATHS:
            continue
        words = found[0].split()
        # A sentence may name only the first word, such as `/flow`.
        if len(words) == 1 and any(name.split()[0] == code.text for name in usages):
            continue
        name = " ".join(words[:2])
        name = name if name in usages or words[0] not in usages else words[0]
        if name not in usages:
            yield code.fault(f"the TUI has no {name}")
            continue
        usage = usages[name]
        # Where the usage has NAME or the like, any word will do.
        takes_any = re.match(r"\[?[A-Z]+\b", usage)
        choices = [] if takes_any else words[len(name.split()) :]
        for word in choices + FLAG.findall(code.text):
            if word not in re.findall(r"[\w-]+", usage):
                yield code.fault(f"{name} does not take {word}")


def _usages(terminal: Terminal) -> dict[str, str]:
    """The arguments of each command."""
    terminal.tmux("new-session", "-d", "-x", "250", "-y", "100", "agent")
    terminal.wait_for("type / for commands")
    for line, answer in MISUSES.items():
        terminal.enter(line)
        terminal.wait_for(answer)
        # A line that is no command may stay in the draft.
        terminal.tmux("send-keys", "C-u")
    forms = re.findall(r"(?:Use:|, or) (/\w+ \w+) ([^,\n]+)", terminal.screen())
    terminal.enter("/help")
    listed = terminal.wait_for("Shift+drag")
    listed = listed[listed.index("Commands") : listed.index("Keys")]
    rows = re.findall(r"^\W*?(/[a-z]+(?: [a-z]+)?)(?: (\S+))?  ", listed, re.MULTILINE)
    return dict(rows) | dict(forms)
