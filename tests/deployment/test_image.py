"""The Dockerfile's install step, in a clean virtual environment, on the files that its build would be given."""

import os
import re
import shutil
import subprocess

from support.logs import PROMPTS, ROOT


def test_the_install_step_gives_a_pinned_redraft_that_answers(tmp_path, plain_shop_path):
    source, target, dockerfile = tmp_path / "source", tmp_path / "venv", (ROOT / "k8s" / "Dockerfile").read_text()
    (source / "k8s").mkdir(parents=True)
    for name in re.findall(r"^!(.+)", (ROOT / "k8s" / "Dockerfile.dockerignore").read_text(), re.M):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    (step,) = re.findall(r"^RUN (.*install\.sh.*)", dockerfile, re.M)
    step = step.replace("/source", str(source)).replace("/opt/redraft", str(target))
    subprocess.run(step, shell=True, check=True, timeout=900, env=os.environ | {"PIP_COMPILE": "false"})

    def output(program, *arguments):
        return subprocess.run(
            [target / "bin" / program, *arguments], cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    def plain(lines):
        return {re.sub(r"[-_.]", "", line.lower().partition("+")[0]) for line in lines.splitlines()}

    unpinned = plain(output("pip", "freeze", "--exclude", "redraft")) - plain(
        (ROOT / "k8s" / "constraints.txt").read_text()
    )
    assert {line for line in unpinned if not line.startswith(("nvidia", "cuda", "triton"))} == set()  # torch pins those
    assert "58342" in output("redraft", "reply", plain_shop_path, PROMPTS)
    assert output("python", "-c", "import redraft_serve.deployments as d; print(d.__file__)").startswith(str(target))
    assert next(target.glob("lib/*/site-packages/redraft_serve/console/index.html")).is_file()
    assert re.findall(r"^USER (\S+)", dockerfile, re.M) == ["1000:1000"]
    shutil.rmtree(target)
