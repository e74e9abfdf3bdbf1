"""The model that the person has configured."""

import hashlib
import json
import os
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

# In the order in which `agent` tries them.
DEFAULT_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
NETWORK_VARIABLES = {
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
}
HOW_TO_SET_ONE = """\
No model is configured. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a server of your own:

    agent config set model.provider openai-chat
    agent config set model.base_url http://127.0.0.1:11434/v1
    agent config set model.name NAME

docs/models.md has the rest."""


@dataclass(frozen=True)
class Model:
    settings: dict[str, str | int]

    @property
    def name(self) -> str:
        return str(self.settings.get("name", "default"))

    @property
    def description(self) -> str:
        """Has only the server's host, since the rest of an address may hold a secret."""
        host = urlsplit(str(self.settings.get("base_url", ""))).netloc.rpartition("@")[
            2
        ]
        name = self.settings.get("name", "the default model")
        return f"{name} ({self.settings['provider']}{host and f' at {host}'})"

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(
            json.dumps(self.settings, sort_keys=True).encode()
        ).hexdigest()

    def table(self, most_calls: int) -> str:
        settings = {**self.settings, "max_turn_calls": most_calls}
        lines = (
            f"{key} = {json.dumps(it, ensure_ascii=False)}\n"
            for key, it in settings.items()
        )
        return "[model]\n" + "".join(lines)

    def variables(self) -> dict[str, str]:
        """What `agent` needs of the person's environment to reach this model."""
        keys = {*DEFAULT_KEYS.values(), self.settings.get("api_key_env")}
        return {
            name: value
            for name, value in os.environ.items()
            if name in keys or name.upper() in NETWORK_VARIABLES
        }


def configured(agent: Path, profile: str | None) -> Model:
    file = _read_settings(agent)
    settings = file.get("model", {})
    if profile is not None:
        profiles = file.get("profiles", {})
        if profile not in profiles:
            sys.exit(
                f"There is no profile {profile!r}. You have: {', '.join(profiles) or 'none'}"
            )
        settings |= profiles[profile].get("model", {})
    settings = {key: value for key, value in settings.items() if value != ""}
    settings.pop("max_turn_calls", None)
    if "provider" not in settings:
        with_key = [
            it for it, key in DEFAULT_KEYS.items() if os.environ.get(key, "").strip()
        ]
        # As in `agent`, since a guess could send one provider's key to another.
        if not with_key or settings.keys() & {"base_url", "api_key_env"}:
            sys.exit(HOW_TO_SET_ONE)
        settings["provider"] = with_key[0]
    return Model(settings)


def _read_settings(agent: Path) -> dict[str, dict]:
    # `get` checks the whole file, and names what is wrong in it.
    _config(agent, "get")
    path = Path(_config(agent, "path"))
    return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}


def _config(agent: Path, command: str) -> str:
    ran = subprocess.run(
        [agent, "config", command], capture_output=True, text=True, check=False
    )
    if ran.returncode:
        sys.exit(ran.stderr.strip())
    return ran.stdout.removesuffix("\n")
