"""Running a user's `.py` file, and saying where in a user's code something went wrong."""

import ast
import contextlib
import hashlib
import importlib.util
import inspect
import os
import sys
import sysconfig
import tempfile
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from games.compiled.cache import OUR_PACKAGES, SOURCE_ROOT, cache_root
from games.errors import InputError
from games.loading.parameters import giving, split_location
from games.loading.text_files import read_text

USER_FILES: dict[str, str] = {}
"""For each file that has been run, or its copy, the name that the user knows it by."""
SOURCES: dict[str, tuple[bytes, str]] = {}
"""For the module of each, its source and that name."""
OURS = tuple(f"{SOURCE_ROOT / package}{os.sep}" for package in (*OUR_PACKAGES, "selfplay"))
LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen")

_loading = threading.RLock()
_helpers: set[str] = set()  # the modules that were imported from beside users' files


def is_python_file(name: object) -> bool:
    return isinstance(name, str | os.PathLike) and os.fspath(name).lower().endswith(".py")


def load_file(path: Path) -> ModuleType:
    return run_source(read_text(path).encode(), str(path))


def run_source(source: bytes, location: str) -> ModuleType:
    """Run a copy that is named after its contents: numba then caches it, and never a stale one.

    It can import the modules that lie beside the original, and `__file__` names the original.
    """
    file, parameters = split_location(location)
    folder = Path(file).absolute().parent
    key = source + os.fsencode(folder) + os.fsencode(parameters)
    key += b"".join(map(Path.read_bytes, helpers_of(source, folder)))
    name = f"world_{hashlib.sha256(key).hexdigest()[:16]}"
    copy = cache_root() / "worlds" / f"{name}.py"
    with _loading:
        USER_FILES[str(copy)], SOURCES[name] = file, (source, location)
        if name not in sys.modules:
            _write_copy(copy, source)
            _execute(name, copy, file, folder, parameters, helpers_of(source, folder))
        return sys.modules[name]


def helpers_of(source: bytes, folder: Path) -> list[Path]:
    """The files in the folder that the source imports, and those that they import."""
    found, sources = dict[Path, None](), [source]
    for text in sources:
        with contextlib.suppress(SyntaxError, ValueError):  # running it will say where
            for node in ast.walk(ast.parse(text)):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                for name in [node.module] if isinstance(node, ast.ImportFrom) else names:
                    if (path := folder / f"{name}.py") not in found and path.is_file():
                        found[path] = None
                        sources.append(path.read_bytes())
    return list(found)


def digest_with_helpers(path: Path) -> str:
    files = path, *helpers_of(read_text(path).encode(), path.parent)
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _write_copy(copy: Path, source: bytes) -> None:
    if not copy.is_file() or copy.read_bytes() != source:
        copy.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as temporary:
            temporary.write(source)
        os.replace(temporary.name, copy)


def _execute(
    name: str, copy: Path, location: str, folder: Path, parameters: str, helpers: list[Path]
) -> None:
    spec = importlib.util.spec_from_file_location(name, copy)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    module.__file__ = str(folder / Path(location).name)
    while _helpers:  # this file's may have the same names, or have been edited
        sys.modules.pop(_helpers.pop(), None)
    known, sys.modules[name] = set(sys.modules), module
    sys.path.append(str(folder))  # last, so that a user's `random.py` hides nothing
    importlib.invalidate_caches()
    try:
        with giving(parameters):
            spec.loader.exec_module(module)
        for helper in helpers:  # one that a function imports would not be found later
            with contextlib.suppress(Exception):
                importlib.import_module(helper.stem)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(explain(error, location)) from None
    finally:
        sys.path.remove(str(folder))
        for new in sys.modules.keys() - known - {name}:
            file = getattr(sys.modules[new], "__file__", None)
            if file and Path(file).parent == folder:
                _helpers.add(new)
                USER_FILES[file] = str(Path(location).with_name(Path(file).name))


def find_in_source(source: bytes, location: str, name: str) -> Any:
    """A class or a function of a user's file, on a machine that does not have the file."""
    found: Any = run_source(source, location)
    for part in name.split("."):
        found = getattr(found, part)
    return found


def explain(error: BaseException, otherwise: str = "") -> str:
    """One line for an exception in a user's code, which names the file and the line."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        places = [(error.filename or "", error.lineno)]
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, InputError):
        message = str(error)
    theirs = [place for place in places if place[0] in USER_FILES]
    theirs = theirs or [place for place in places if not place[0].startswith(OURS + LIBRARIES)]
    return (
        f"{_place(*theirs[-1]) if theirs else otherwise or 'its code'}: {' '.join(message.split())}"
    )


def where_defined(function: Any) -> str:
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return _place(code.co_filename, code.co_firstlineno) if code else repr(function)


def _place(file: str, line: int | None) -> str:
    return f"{USER_FILES.get(file, file)}, line {line}"


def is_code(thing: object) -> bool:
    """Whether it has the shape of an agent that a user wrote."""
    return callable(thing) or hasattr(thing, "choose") or callable(getattr(thing, "value", None))


def name_of(thing: Any) -> str:
    """Its attribute `name`, or else that of the function or the class."""
    named = getattr(thing, "func", thing)  # what a `partial` calls
    return str(getattr(thing, "name", None) or getattr(named, "__name__", type(named).__name__))
