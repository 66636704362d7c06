"""The child process. It imports nothing of Heddle, so any Python with the converters can run it.

main.py versions LANGUAGE: prints what decides the output, or fails with how to install it.
main.py convert LANGUAGE JOB: writes the scene, its parts and warnings.json.
"""

import importlib
import json
import sys
from importlib import metadata

OWN_ENVIRONMENT = (
    "python3 -m venv converters && converters/bin/pip install 'urdf-usd-converter<0.4' "
    "'mujoco-usd-converter<0.9', with Python 3.10 to 3.12, and then set HEDDLE_CONVERTER_PYTHON to "
    "converters/bin/python"
)


def version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def print_versions(language: str) -> None:
    converter = f"{language}-usd-converter"
    if version(converter):
        helpers = ["usd-exchange", "newton-usd-schemas", *["mujoco"] * (language == "mujoco")]
        print(*(f"{name} {version(name)}" for name in [converter, *helpers]))
        return
    problem = f"{converter} is not installed for {sys.executable}"
    if version("usd-core"):
        sys.exit(
            f"{problem}. pip install 'heddle-sim[convert]' would overwrite the usd-core there, "
            f"so give the converters an environment of their own: {OWN_ENVIRONMENT}"
        )
    sys.exit(f"{problem}; run pip install 'heddle-sim[convert]'. Or else: {OWN_ENVIRONMENT}")


if __name__ == "__main__":
    if sys.argv[1] == "versions":
        print_versions(sys.argv[2])
    else:
        try:
            module = importlib.import_module(f"from_{sys.argv[2]}")
        except ImportError as error:
            sys.exit(f"the converter does not load ({error}); install it anew: {OWN_ENVIRONMENT}")
        importlib.import_module("overlay").run(module.convert, json.loads(sys.argv[3]))
