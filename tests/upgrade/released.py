"""Version 0.1.0, taken from this repository's history."""

import fcntl
import subprocess

from tests.support.sam import sam
from tests.support.tools import ROOT, TOOLS

COMMIT = "31fbfb0"


def git(*arguments):
    """Needs the whole history, which a shallow clone lacks."""
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def released_file(path):
    return git("show", f"{COMMIT}:{path}").decode()


def released_project():
    """Its folder, after `sam build` and with its command in `.venv`. It is kept, since the commit never changes."""
    project = TOOLS / f"frontdesk-{COMMIT}"
    project.mkdir(exist_ok=True)
    with (project / ".lock").open("wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (project / ".ready").exists():
            subprocess.run(["tar", "-x"], input=git("archive", COMMIT), cwd=project, check=True)
            subprocess.run(["uv", "venv", "--quiet", "--clear", "--no-project"], cwd=project, check=True)
            subprocess.run(["uv", "pip", "install", "--quiet", "--python", ".venv", "."], cwd=project, check=True)
            sam(project, "build")
            (project / ".ready").touch()
    return project
