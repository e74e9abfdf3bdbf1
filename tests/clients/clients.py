"""Sets each client up as the manual says, and points it at the stand-in model."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import manual
from model import KEY
from session import REPOSITORY, Account
from wire import Wire
from wire_anthropic import Messages
from wire_google import GenerateContent
from wire_openai import Functions, Scripts

PACKAGES = REPOSITORY / "target/clients/node_modules"


@dataclass(frozen=True)
class Client:
    wire: Callable[[], Wire]
    # Takes the model's address, and gives the command that runs `$task`.
    set_up: Callable[[Account, str], str]
    # Its name in the record.
    caller: str


def claude(account: Account, url: str, **env: str) -> str:
    # The package's own `claude` is only a placeholder until its install script has run.
    [program] = PACKAGES.glob("@anthropic-ai/claude-code-*/claude")
    (account.programs / "claude").symlink_to(program)
    account.env.update(
        ANTHROPIC_BASE_URL=url,
        ANTHROPIC_API_KEY=KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        **env,
    )
    account.output("sh", "-c", manual.command("claude mcp add"))
    _install_skill(account, "~/.claude")
    return manual.command("claude -p")


def codex(account: Account, url: str, model: str | None = None) -> str:
    _link_script(account, "codex")
    account.env.update(STAND_IN_KEY=KEY)
    lines = [
        f'model = "{model}"' if model else "",
        'model_provider = "stand-in"',
        "[model_providers.stand-in]",
        'name = "stand-in"',
        f'base_url = "{url}/v1"',
        'env_key = "STAND_IN_KEY"',
        manual.settings("toml"),
    ]
    (account.home / ".codex").mkdir()
    (account.home / ".codex/config.toml").write_text("\n".join(lines))
    # `codex exec` works only in a repository.
    account.output("git", "init")
    _install_skill(account, "~/.agents")
    return manual.command("codex exec")


def gemini(account: Account, url: str) -> str:
    _link_script(account, "gemini")
    # With no model named, the client first asks another model which one to use.
    account.env.update(GOOGLE_GEMINI_BASE_URL=url, GEMINI_API_KEY=KEY, GEMINI_MODEL="flash")
    settings = json.loads(manual.settings("json")) | {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    folder = account.home / ".gemini"
    folder.mkdir()
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "trustedFolders.json").write_text(json.dumps({str(account.work): "TRUST_FOLDER"}))
    _install_skill(account, "~/.agents")
    return manual.command("gemini ")


def _link_script(account: Account, name: str) -> None:
    (account.programs / name).symlink_to(PACKAGES / ".bin" / name)
    (account.programs / "node").symlink_to(shutil.which("node"))


def _install_skill(account: Account, folder: str) -> None:
    line = manual.command(f"mkdir -p {folder}")
    account.output("env", "--chdir", str(REPOSITORY), "sh", "-c", line)


CLIENTS = {
    "claude": Client(Messages, claude, "claude-code"),
    "claude-no-search": Client(
        Messages, partial(claude, ENABLE_TOOL_SEARCH="false"), "claude-code"
    ),
    "codex": Client(Scripts, codex, "codex-mcp-client"),
    "codex-functions": Client(Functions, partial(codex, model="gpt-5.5"), "codex-mcp-client"),
    "gemini": Client(GenerateContent, gemini, "gemini-cli-mcp-client"),
}
