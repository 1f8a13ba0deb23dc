"""Install ONNX Runtime's C library from conda-forge where there is no micromamba.

usage: install_onnxruntime.py PREFIX PACKAGE    (needs py-rattler)

The wheel on PyPI holds the library but not its header.
"""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix, package):
    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
