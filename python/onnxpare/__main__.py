"""The wheel's command: the program in C, told where other wheels keep what it can use."""

import os
import signal
import sys

from . import _installation


def main() -> None:
    if not _installation.COMMAND.exists():
        sys.exit(f"onnxpare: {_installation.COMMAND} is missing; install the package with pip")

    environment = dict(os.environ)
    for variable in ("ONNXPARE_PLUGIN_PATH", "ONNXPARE_PIPELINE_PATH"):
        folders = [environment.get(variable, ""), *_installation.vendor_folders()]
        environment[variable] = ":".join(folders)
    if runtime := _installation.onnxruntime_library():
        environment[_installation.RUNTIME_VARIABLE] = runtime

    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(_installation.COMMAND, ["onnxpare", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
