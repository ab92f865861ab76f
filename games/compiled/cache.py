"""Where machine code is kept between runs.

numba only notices edits to a function's own file, so a kernel would go on using the old version of
a helper from another file. The folder's name is therefore a hash of all the source that a kernel
can reach: an edit or an upgrade starts a new folder.
"""

import atexit
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numba
import platformdirs

SOURCE_ROOT = Path(__file__).parents[2]
OUR_PACKAGES = ("games", "learners")  # the ones that hold kernels


@functools.cache
def cache_root() -> Path:
    """The user's cache folder or, if that cannot be written, one that lasts for this process."""
    root = Path(os.environ.get("SELFPLAY_CACHE") or platformdirs.user_cache_dir("selfplay"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        root = Path(tempfile.mkdtemp(prefix="selfplay-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def kernel_folder(module: str) -> Path:
    """The folder for the kernels of a module. Those in `games` cannot reach `learners`."""
    package = module.partition(".")[0]
    sources = [SOURCE_ROOT / name for name in OUR_PACKAGES[: 1 if package == "games" else 2]]
    if package not in (*OUR_PACKAGES, "selfplay"):  # a plug-in's own source counts too
        sources += map(Path, getattr(sys.modules.get(package), "__path__", ()))
    return _folder_for(tuple(sources))


@functools.cache
def _folder_for(sources: tuple[Path, ...]) -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for folder in sources:
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return cache_root() / "kernels" / digest.hexdigest()[:16]
