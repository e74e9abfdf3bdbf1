"""The results so far. Each model and set of limits has a folder of its own."""

import fcntl
import hashlib
import json
import os
import re
import sys
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    UNFINISHED = "unfinished"


@dataclass
class Result:
    status: Status = Status.UNFINISHED
    why: str = ""
    limit: str | None = None
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    instruction: str = ""
    answer: str = ""
    timeline: str | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def is_final(self) -> bool:
        return self.status in (Status.PASS, Status.FAIL)

    @property
    def remarks(self) -> str:
        return "\n".join(
            filter(
                None, [self.limit and f"reached the limit on {self.limit}", self.why]
            )
        )

    def __str__(self) -> str:
        cost = f"{self.calls} calls, {self.tokens:,} tokens, {self.seconds:.1f} s"
        # A checker quotes what the model wrote, which must not steer the terminal.
        remarks = "".join(
            it if it.isprintable() else " " for it in self.remarks.replace("\n", "; ")
        )
        return f"{self.status} ({cost}) {remarks[:300]}".rstrip()


class Ledger:
    def __init__(self, parent: Path, label: str, setup: dict[str, str | int]) -> None:
        digest = hashlib.sha256(json.dumps(setup, sort_keys=True).encode()).hexdigest()
        label = re.sub(r"[^A-Za-z0-9]+", "-", label).strip("-")[:40]
        self.folder = parent / f"{label}-{digest[:12]}"
        self.setup = setup
        self.spent = 0
        """Tokens, also those of tries that gave no result."""
        self.results: dict[str, Result] = {}
        self._file = self.folder / "results.json"
        self._lock()
        if self._file.exists():
            self._load()

    def has_finished(self, name: str) -> bool:
        return name in self.results and self.results[name].is_final

    def add(self, name: str, result: Result) -> None:
        self.results[name] = result
        self._save()

    def note_spent(self, tokens: int) -> None:
        if tokens > self.spent:
            self.spent = tokens
            self._save()

    def remove_if_empty(self) -> None:
        if not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _lock(self) -> None:
        """Until this process ends."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            fcntl.flock(
                os.open(self.folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB
            )
        except BlockingIOError:
            sys.exit(f"Another evaluation is writing to {self.folder}.")
        except OSError as failure:
            sys.exit(f"Cannot use {self.folder}: {failure.strerror}.")

    def _load(self) -> None:
        try:
            saved = json.loads(self._file.read_text())
            self.spent = saved["spent_tokens"]
            for name, fields in saved["results"].items():
                self.results[name] = Result(
                    **fields | {"status": Status(fields["status"])}
                )
        except (ValueError, KeyError, TypeError):
            sys.exit(f"{self._file} is damaged. Remove its folder to start afresh.")

    def _save(self) -> None:
        results = {name: asdict(result) for name, result in self.results.items()}
        saved = {"setup": self.setup, "spent_tokens": self.spent, "results": results}
        replace(self._file, json.dumps(saved, indent=2) + "\n")


def replace(path: Path, text: str) -> None:
    """Leaves the old file or the new one, whenever the process is killed."""
    part = path.with_suffix(".part")
    with part.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    part.replace(path)
