"""Running the heddle command."""

import os
import re
import signal
import subprocess
import time

import pytest


@pytest.fixture(scope="session")
def program(build_folder):
    return build_folder / "bin" / "heddle"


@pytest.fixture
def command(program, tmp_path):
    """Runs the command in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, env=None, **options):
        result = subprocess.run(
            [program, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert result.returncode == status, result.stderr
        # Whether progress appears depends on the machine's speed.
        lines = result.stderr.splitlines(keepends=True)
        result.stderr = "".join(line for line in lines if not line.startswith("heddle: ["))
        return result

    return run


@pytest.fixture(scope="session")
def needs_exr(build_folder):
    if "HEDDLE_TINYEXR_INCLUDE_DIR-NOTFOUND" in (build_folder / "CMakeCache.txt").read_text():
        pytest.skip("built without tinyexr")


class Running:
    """The command in the background, with all that it says going to `log`."""

    def __init__(self, arguments, folder, log):
        self.log, self.heard = log, 0
        with log.open("w") as stream:
            self.process = subprocess.Popen(arguments, cwd=folder, stdout=stream, stderr=stream)

    def wait_until(self, condition):
        end = time.monotonic() + 120
        while not condition():
            assert self.process.poll() is None and time.monotonic() < end, self.log.read_text()
            time.sleep(0.01)

    def wait_for(self, words):
        """Gives what it has said since the last call, up to the words."""
        ending = re.compile(f"{re.escape(words)}|Waiting for (an edit|a fix)")
        self.wait_until(lambda: ending.search(self.log.read_text(), self.heard))
        text = self.log.read_text()
        said = text[self.heard : ending.search(text, self.heard).end()]
        assert said.endswith(words), text
        self.heard += len(said)
        return said

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(120)


@pytest.fixture
def watch(program, tmp_path):
    """Starts the command in the background, by default in the test's folder."""
    started = []

    def start(*arguments, folder=tmp_path):
        started.append(Running([program, *arguments], folder, tmp_path / f"{len(started)}.log"))
        return started[-1]

    yield start
    for running in started:
        running.process.kill()
        running.process.wait()
