import json
import os
import subprocess
import sys
import sysconfig
import zipfile

from support.logs import PROMPTS, ROOT, SAMPLE


def test_the_wheel_builds_and_replies_from_another_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert (tmp_path / "site" / "tune_spaces" / "k.yaml").exists()
    # With -S the editable install's path file is not read, so only the wheel's copy can be imported.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])}

    def redraft(*arguments):
        command = [sys.executable, "-S", "-c", "from redraft_cli.app import main; main()", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True).stdout

    redraft("build", SAMPLE, "--out", "model", "generator=none")
    assert "January 14th" in json.loads(redraft("reply", "model", PROMPTS).splitlines()[0])["reply"]
