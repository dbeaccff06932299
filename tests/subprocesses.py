"""Runs Python in a fresh process."""

import os
import subprocess
import sys
import textwrap


def run_python(code, *, succeeds=True, **environment):
    """What the code printed, on both streams."""
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout + result.stderr
