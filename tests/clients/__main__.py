"""Runs real MCP clients against `agent mcp`, each with a stand-in for its model.

    make test-clients [ARGS=NAME...]

It tests the binary that AGENT_BIN names, or else target/debug/agent.
"""

import json
import re
import socket
import sys
import traceback

import errand
import listing
from clients import CLIENTS, Client
from model import LAST_WORDS, Model, serving
from session import REPOSITORY, new_account, sharing
from wire import Json


def offers_skill(request: Json) -> bool:
    skill = (REPOSITORY / "skills/computer/SKILL.md").read_text()
    description = re.search(r"^description: (.+)", skill, re.MULTILINE)[1]
    # Codex gives a skill's name and file, but not its description.
    return any(sign in json.dumps(request) for sign in (description, "computer/SKILL.md"))


def check(client: Client) -> str:
    with new_account() as account, sharing(account):
        note = account.work / "note.txt"
        note.touch()
        account.env.update(task="Write the note.")
        model = Model(client.wire(), errand.write_note(note))
        with serving(model) as url:
            done = account.run("sh", "-c", f"exec {client.set_up(account, url)}")
        assert not model.faults, model.faults[0]
        assert done.returncode == 0 and LAST_WORDS in done.stdout, done.stdout + done.stderr
        assert note.read_text() == errand.TEXT, f"Mousepad saved {note.read_text()!r}"
        record = account.output("agent", "replay")
        assert client.caller in record, f"{client.caller} is not in the record:\n{record}"
        assert offers_skill(model.first_request), "the skill was not offered"
        return listing.compare(listing.listed(account), model.tool)


def main() -> int:
    # Left to themselves, the clients call their makers.
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("the clients must have no network but loopback: run `make test-clients`")
    names = sys.argv[1:] or list(CLIENTS)
    if not CLIENTS.keys() >= set(names):
        sys.exit(f"the clients are: {', '.join(CLIENTS)}")
    failures = 0
    for name in names:
        try:
            print(f"ok {name}: {check(CLIENTS[name])}", flush=True)
        except AssertionError:
            failures += 1
            print(f"FAILED {name}\n{traceback.format_exc()}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
