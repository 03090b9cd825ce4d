"""Usage: pipeline.py FILE RUN EVENT

Plays one run of a GitHub workflow on the repository in the working folder, whose branch is checked out.
EVENT is push, pull_request or schedule. Steps that install programs or call the network are left
out. Beside the working folder, `caches` lasts from run to run, and `run-RUN` gets the summaries and
the artifacts. Prints the jobs that failed; their output goes to stderr.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

FILE, RUN, EVENT = sys.argv[1:]
PIPELINE = yaml.safe_load(Path(FILE).read_text())
TOP = Path.cwd().parent
CHECKOUT, CACHES, ARTIFACTS = TOP / "runner/project", TOP / "caches", TOP / f"run-{RUN}"
BRANCH = subprocess.check_output(["git", "branch", "--show-current"], text=True).strip()
Mapping = dict[str, Any]


def start_job() -> None:
    """Each job has a new machine."""
    shutil.rmtree(CHECKOUT.parent, ignore_errors=True)
    CHECKOUT.mkdir(parents=True)
    subprocess.run(["git", "clone", "-q", "--depth", "1", f"file://{Path.cwd()}", CHECKOUT], check=True)


def shell(script: str, variables: Mapping) -> bool:
    environment = {**os.environ, **variables, "NVCC_TRACE_DB": f"{CHECKOUT.parent}/trace.db"}
    return not subprocess.run(["sh", "-ec", script], cwd=CHECKOUT, env=environment, stdout=sys.stderr).returncode


def copy(source: Path, target: Path) -> None:
    if source.exists():
        shutil.copytree(source, target, dirs_exist_ok=True)


def fill_in(text: object, context: Mapping) -> str:
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], str(text))


def holds(step: Mapping, context: Mapping, has_failed: bool) -> bool:
    """Knows `!cancelled()`, lists of events and equality, joined by `&&`. Without the first, a failure stops the step."""
    terms = step.get("if", "").strip("${ }").split(" && ")
    if any(term.startswith("contains(") and f'"{EVENT}"' not in term for term in terms):
        return False
    pairs = [term.split(" == ") for term in terms if " == " in term]
    return ("!cancelled()" in terms or not has_failed) and all(context.get(name) == value.strip("'") for name, value in pairs)


def use_action(action: str, given: Mapping) -> None:
    if action == "actions/cache/restore":
        saved = [folder for folder in CACHES.glob("*") if folder.name.startswith(given["restore-keys"].replace("/", "+"))]
        if saved:
            copy(max(saved, key=os.path.getctime), CHECKOUT / given["path"])
    elif action == "actions/cache/save":
        shutil.copytree(CHECKOUT / given["path"], CACHES / given["key"].replace("/", "+"))
    elif action == "actions/upload-artifact":
        copy(CHECKOUT / given["path"], ARTIFACTS / given["name"])
    elif action != "actions/checkout":
        sys.exit(f"{action} is not an action that keeps things in the repository")


def github_job(job: Mapping, context: Mapping) -> bool:
    start_job()
    variables = {name: fill_in(value, context) for name, value in job.get("env", {}).items()}
    context = {**context, **{f"env.{name}": value for name, value in variables.items()}}
    variables.update(GITHUB_ENV=f"{CHECKOUT.parent}/env", GITHUB_STEP_SUMMARY=f"{ARTIFACTS}/{context.get('matrix.series')}.md")
    Path(variables["GITHUB_ENV"]).touch()
    has_failed = False
    for step in job["steps"]:
        if not holds(step, context, has_failed) or step.get("name", "").startswith(("Install", "Comment")):
            continue
        if "uses" in step:
            use_action(step["uses"].split("@")[0], {name: fill_in(value, context) for name, value in step.get("with", {}).items()})
            continue
        passed = shell(f'set -a; . "$GITHUB_ENV"; set +a\n{step["run"]}', variables)
        context[f"steps.{step.get('id')}.outcome"] = "success" if passed else "failure"
        has_failed |= not passed
    return not has_failed


def github() -> list[str]:
    # YAML 1.1 reads the key `on` as true.
    if EVENT not in PIPELINE[True]:
        sys.exit(f"the workflow does not run on {EVENT}")
    (build,) = PIPELINE["jobs"].values()
    ref = "refs/pull/1/merge" if EVENT == "pull_request" else f"refs/heads/{BRANCH}"
    context = {"github.ref": ref, "github.run_id": RUN, "github.run_attempt": "1"}
    os.environ.update(GITHUB_RUN_ID=RUN, GITHUB_JOB="build", GITHUB_REPOSITORY="team/project", GITHUB_REF=ref, GITHUB_EVENT_NAME=EVENT)
    if EVENT == "pull_request":
        os.environ.update(GITHUB_HEAD_REF=BRANCH, GITHUB_BASE_REF="main")
    return [entry["series"] for entry in build["strategy"]["matrix"]["include"]
            if not github_job(build, {**context, **{f"matrix.{name}": value for name, value in entry.items()}})]


ARTIFACTS.mkdir()
print(*github())
