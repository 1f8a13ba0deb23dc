"""Follow a guide as its reader would: follow_guide.py PAGE.md

In a scratch folder, a block that comes after a line ending in "`NAME`:" is saved as that file,
and a `sh` block is run. A `text` block holds lines that the command before it must print.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(
    r"(?:`(?P<file>[\w.-]+)`:\n\n)?^```(?P<kind>\w+)\n(?P<text>.*?)^```", re.M | re.S
)


def run(commands, folder):
    """Return what the commands print. Their `python3` is the Python that runs this script."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", commands],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        sys.exit(f"these commands failed:\n{commands}\n{done.stdout}")
    return done.stdout


def follow(page, folder):
    printed = None
    for block in BLOCK.finditer(page):
        if block["kind"] == "sh":
            printed = run(block["text"], folder)
        elif block["kind"] == "text":
            if missing := [line for line in block["text"].splitlines() if line not in printed]:
                sys.exit(f"the guide shows {missing}, but the commands print:\n{printed}")
        elif block["file"]:
            Path(folder, block["file"]).write_text(block["text"], encoding="utf-8")
        else:
            sys.exit(f"this block is neither saved nor run:\n{block['text']}")
    if printed is None:
        sys.exit("the guide has no commands")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        follow(Path(sys.argv[1]).read_text(encoding="utf-8"), scratch)
