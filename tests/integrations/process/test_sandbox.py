import os
import shutil
import socket

import pytest

from integrations.errors import Permanent
from integrations.process import Ending, sandbox
from tests.support.needs import need


@pytest.fixture(scope="module")
def bubblewrap():
    need(not sandbox.problem(), "a working bubblewrap")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/key").write_text("the key")
    return tmp_path / "home"


@pytest.fixture
def source(home):
    (home / "tree/.git").mkdir(parents=True)
    (home / "tree/app.py").write_text("pass\n")
    return home / "tree"


@pytest.fixture
def shell(bubblewrap, home, source):
    def run(script, *, timeout=60, **options):
        argv = ["bash", "-c", script]
        return sandbox.run(argv, source=source, hidden=[home], timeout=timeout, **options)

    return run


def test_code_gets_a_disposable_copy_without_git(shell, source):
    result = shell("ls -A && rm app.py && touch made")
    assert (result.ok, result.output) == (True, "app.py\n")
    assert sorted(path.name for path in source.iterdir()) == [".git", "app.py"]


def test_relays_home_is_out_of_reach_even_through_a_link(shell, home, source):
    (source / "link").symlink_to(home / "key")
    result = shell(f"cat link {home}/key")
    assert result.output.count("No such file") == 2


def test_a_home_inside_a_system_folder_is_covered(shell, home, monkeypatch):
    (home.parent / "library").write_text("visible\n")
    monkeypatch.setattr(sandbox, "SYSTEM", (*sandbox.SYSTEM, str(home.parent)))
    output = shell(f"cat {home.parent}/library {home}/key").output
    assert output.startswith("visible\n") and "the key" not in output


def test_the_environment_is_cleared(shell, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-made-up")
    names = {line.partition("=")[0] for line in shell("env").output.splitlines()}
    assert names == {"PATH", "HOME", "LANG", "PWD", "SHLVL", "_"}


def test_a_server_on_the_host_cannot_be_reached(shell):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = shell(f"echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert "Connection refused" in result.output


def test_dependencies_are_on_the_path_and_read_only(shell, tmp_path):
    tool = tmp_path / "tools/bin/lint"
    tool.parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\necho linted\n")
    tool.chmod(0o755)
    output = shell(f"lint; rm {tool}", dependencies=[tmp_path / "tools"]).output
    assert output.startswith("linted\n") and "Read-only" in output


@pytest.mark.parametrize("name", [".", "home", "home/tree", "alias"])
def test_a_dependency_that_overlaps_relays_home_is_refused(home, source, name):
    (home.parent / "alias").symlink_to(home)
    with pytest.raises(Permanent, match="Relay's own data"):
        sandbox.check_dependency(home.parent / name, hidden=[home])


def test_a_check_that_hangs_is_stopped(shell):
    assert shell("sleep 600", timeout=0.3).ending is Ending.TIMED_OUT


def test_too_many_processes_are_stopped(shell, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_PROCESSES", 10)
    result = shell("for n in $(seq 12); do sleep 50 & done; wait")
    assert (result.ending, "limit of 10 processes" in result.summary) == (Ending.FAILED, True)


def test_memory_is_limited_for_one_process_and_for_all_together(shell, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_MEMORY_BYTES", 50 << 20)
    assert "memory exhausted" in shell("dd if=/dev/zero of=/dev/null bs=60M count=1").output
    holding = "dd if=/dev/zero bs=30M count=1 | sleep 50"
    assert "limit of 50 MB" in shell(f"{holding} & {holding}").summary


def test_a_bubblewrap_without_the_newer_options_works(shell, tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text(
        '#!/bin/sh\ncase " $* " in\n'
        '*" --help "*) echo "usage: bwrap --tmpfs --clearenv"; exit;;\n'
        '*" --size "*|*" --disable-userns "*) echo "bwrap: Unknown option"; exit 1;;\n'
        f'esac\nexec {shutil.which("bwrap")} "$@"\n'
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert shell("touch /tmp/a /dev/shm/a && ls").output == "app.py\n"


def test_without_a_working_bubblewrap_nothing_runs(tmp_path, source, monkeypatch):
    argv = ["/usr/bin/touch", str(tmp_path / "made")]
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Permanent, match="not installed"):
        sandbox.run(argv, source=source, hidden=[], timeout=60)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho No user namespaces; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(Permanent, match="does not work on this host: No user namespaces"):
        sandbox.run(argv, source=source, hidden=[], timeout=60)
    assert not (tmp_path / "made").exists()
