"""Drives a sandbox with the makers' client: ENDPOINT bash SCRIPT, or ENDPOINT tour FOLDER."""

import base64
import os
import sys
import uuid

from agent_sandbox import Sandbox
from agent_sandbox.browser import Action_MoveTo
from agent_sandbox.core.api_error import ApiError

endpoint, task, argument = sys.argv[1:]
token = os.environ.get("TOKEN")
client = Sandbox(base_url=endpoint, headers={"Authorization": f"Bearer {token}"} if token else None)
session = f"test-{uuid.uuid4().hex}"


def bash(script):
    # Both ways go through base64, which a terminal leaves as it is.
    encoded = base64.b64encode(script.encode()).decode()
    command = f"(set -o pipefail; echo {encoded} | base64 -d | bash -e | base64)"
    ran = client.shell.exec_command(id=session, command=command, hard_timeout=60).data
    assert ran.exit_code == 0, ran
    sys.stdout.buffer.write(base64.b64decode(ran.output or ""))


def tour(folder):
    assert client.sandbox.get_context().home_dir.startswith("/")

    client.shell.exec_command(id=session, command=f"cd {folder}; export KEPT=yes")
    ran = client.shell.exec_command(id=session, command="echo $KEPT $PWD; false").data
    assert (ran.status, ran.exit_code, ran.output.strip()) == ("completed", 1, f"yes {folder}"), ran
    try:
        client.shell.exec_command(id="no-such-session", command="true")
        raise AssertionError("an unknown session was accepted")
    except ApiError as error:
        assert error.status_code == 404, error

    assert client.file.write_file(file=f"{folder}/a.txt", content="héllo").success
    assert b"".join(client.file.download_file(path=f"{folder}/a.txt")) == "héllo".encode()
    made = client.file.str_replace_editor(command="create", path=f"{folder}/b.md", file_text="b")
    assert made.success and not made.data.prev_exist, made
    listed = client.file.list_path(path=folder, include_permissions=True).data
    assert {file.name: file.size for file in listed.files} == {"a.txt": 6, "b.md": 1}, listed
    assert all(file.permissions for file in listed.files), listed
    found = client.file.glob_files(path=folder, pattern="**/*.txt").data
    assert [file.path for file in found.files] == [f"{folder}/a.txt"], found
    assert not client.file.list_path(path=f"{folder}/missing").success

    assert client.browser.get_info().data.viewport.width > 0
    assert b"".join(client.browser.screenshot()).startswith(b"\x89PNG")
    assert client.browser.execute_action(request=Action_MoveTo(x=40, y=50)).success
    print("toured")


client.shell.create_session(id=session)
try:
    {"bash": bash, "tour": tour}[task](argument)
finally:
    client.shell.cleanup_session(session)
