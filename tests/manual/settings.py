"""The binary accepts every example of config.toml, and every `agent config set`."""

from collections.abc import Iterator
from pathlib import Path

from pages import PAGES, blocks, unquoted, uses_of
from session import new_account

# Codex's settings, which tests/clients gives to Codex.
NOT_OURS = "[mcp_servers."
# Its page has the reader install that backend first.
NOT_INSTALLED = ["computer.backend", "clicker"]


def faults() -> Iterator[str]:
    with new_account() as account:
        config = Path(account.output("agent", "config", "path").strip())
        for block in (block for page in PAGES for block in blocks(page)):
            if block.language == "toml" and not block.text.startswith(NOT_OURS):
                config.write_text(block.text)
                if (done := account.run("agent", "config", "get")).returncode:
                    yield block.fault(done.stderr.strip())
        for code, words in uses_of("agent"):
            match [unquoted(word) for word in words]:
                case ["config", "set", key, value]:
                    if value.isupper() or [key, value] == NOT_INSTALLED:
                        continue
                    config.write_text("")
                    if (done := account.run("agent", "config", "set", key, value)).returncode:
                        yield code.fault(done.stderr.strip())
