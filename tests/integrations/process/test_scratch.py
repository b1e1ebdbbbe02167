import subprocess
import sys
import tempfile

from integrations.process import clear_abandoned, scratch_folder

KILLED = """
import os
from integrations.process import scratch_folder
with scratch_folder() as folder:
    (folder / "cache/module").mkdir(parents=True)
    (folder / "cache").chmod(0o500)
    os._exit(1)
"""


def test_only_folders_whose_process_is_gone_are_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    subprocess.run([sys.executable, "-c", KILLED], check=False)
    assert len(list(tmp_path.glob("*/files/cache/module"))) == 1
    (tmp_path / "someone-elses").mkdir()

    with scratch_folder() as in_use:
        clear_abandoned()
        assert set(tmp_path.iterdir()) == {in_use.parent, tmp_path / "someone-elses"}
    assert not in_use.exists()
