"""The checkout as a user would clone it."""

import shutil

from tests.support.adoption import call
from tools.paths import ROOT


def clone_of_checkout(tmp_path_factory):
    """A clone of a snapshot, so that changes that are not yet committed are tested too."""
    snapshot, target = tmp_path_factory.mktemp("snapshot"), tmp_path_factory.mktemp("clone")
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (snapshot / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, snapshot / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", *command, cwd=snapshot)
    call("git", "clone", snapshot.as_uri(), target)
    return target
