"""A digest of data, estimators and code that changes whenever their content does.

A pickle names a function or class without its code, so it would miss an edit. Here the
user's own code counts by content, with the helpers and constants that it refers to.
Installed code counts by name and version.
"""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from pandas.arrays import ArrowExtensionArray, BooleanArray, FloatingArray, IntegerArray
from scipy import sparse
from sklearn.utils import check_random_state

_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes}
_NULLABLE = ArrowExtensionArray, BooleanArray, FloatingArray, IntegerArray
_STANDARD_LIBRARY = Path(dis.__file__).parent
# What Python and pickle keep in a class for themselves.
_BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__firstlineno__", "_abc_impl"}
_BOOKKEEPING |= {"__slotnames__", "__annotations__", "__dataclass_fields__"}


def fingerprint(value: Any, imports: set[tuple[str, str]] | None = None) -> str:
    """Return 32 hexadecimal digits that are the same in every process.

    What it meets of the user's modules is added to `imports`, as (module, name). A
    worker does not get those with a job, but imports them itself.
    """
    opened: list[int] = []  # the objects being read, which may hold themselves

    def digest(value: Any, finished: dict[Any, str]) -> str:
        """`finished` keeps the digests of code, so that a helper is read only once."""
        is_code = isinstance(value, FunctionType | type)
        if type(value) in _ATOMS or (is_code and value in finished):
            return finished[value] if is_code else repr(value)
        if id(value) in opened:
            return f"cycle {len(opened) - opened.index(id(value))}"
        opened.append(id(value))
        parts = _parts(value, set() if imports is None else imports)
        if isinstance(parts, set):  # No member may depend on which was read first.
            parts = sorted(digest(part, finished.copy()) for part in parts)
        if not isinstance(parts, np.ndarray):
            if not _ATOMS.issuperset(map(type, parts)):  # unlike a column of text
                parts = [digest(part, finished) for part in parts]
            parts = repr(parts).encode()
        opened.pop()
        hashed = hashlib.sha256(parts)
        hashed.update(type(value).__name__.encode())
        if is_code:
            finished[value] = hashed.hexdigest()[:32]
        return hashed.hexdigest()[:32]

    return digest(value, {})


def fingerprint_imports(imports: Iterable[tuple[str, str]]) -> str:
    """Return the digest of each (module, name) as this process imports it."""
    # All come first, since a package has a submodule only once that is imported.
    found = [(import_module(module), name) for module, name in sorted(imports)]
    return fingerprint([vars(module).get(name) for module, name in found])


def _parts(value: Any, imports: set) -> Any:
    """Return what makes up a value: a sequence, a set, or a flat array."""
    if type(value) in (list, tuple):
        return value
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    if type(value) in (set, frozenset):
        return set(value)
    if type(value) is np.ndarray:
        if value.dtype.hasobject:
            return value.shape, value.ravel().tolist()
        is_bytes = value.ndim == 1 and value.dtype == np.uint8
        flat = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
        return flat if is_bytes else (value.shape, str(value.dtype), flat)
    if type(value) is pd.DataFrame:  # Equal frames may differ in their blocks.
        columns = [column.array for _, column in value.items()]
        return value.index, value.columns, columns, value.attrs
    if isinstance(value, _NULLABLE):  # or in their buffers, and under their masks
        return str(value.dtype), value.to_numpy(object, na_value=None)
    if sparse.issparse(value):  # It may have noted that its indices are sorted.
        return value.format, value.shape, sparse.find(value)
    # SciPy's distributions hold the first, and `singledispatch` has such a cache.
    if value is check_random_state(None) or isinstance(value, WeakKeyDictionary):
        return []
    return _code_parts(value, imports) or _pickled_parts(value)


def _code_parts(value: Any, imports: set) -> Any:
    if isinstance(value, FunctionType | type) and not _release(value.__module__):
        _note(imports, value.__module__, [value.__qualname__])
    if isinstance(value, CodeType):
        signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
        handlers = value.co_exceptiontable
        return value.co_code, value.co_consts, value.co_names, signature, handlers
    if isinstance(value, FunctionType):
        return _function_parts(value, imports)
    if isinstance(value, ModuleType):
        return _release(value.__name__) or [value.__name__]
    if isinstance(value, type):
        if release := _release(value.__module__):
            return *release, value.__qualname__
        members = {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING}
        return value.__qualname__, value.__bases__, members
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return [value.func]
    if type(value) in (staticmethod, classmethod) or hasattr(type(value), "cache_info"):
        return [value.__wrapped__]
    return None


def _function_parts(function: FunctionType, imports: set) -> Any:
    code, namespace = function.__code__, function.__globals__
    cells = function.__closure__ or ()
    enclosed = [None if cell == CellType() else cell.cell_contents for cell in cells]
    if release := _release(namespace.get("__name__", "")):
        # Of a library's wrapper, only what it was given to wrap can differ.
        home = _release(function.__module__)
        is_exported = home and "<" not in function.__qualname__
        return release, home, function.__qualname__, [] if is_exported else enclosed
    steps = list(_instructions(code))
    names = sorted({step.argval for step in steps if step.opcode in dis.hasname})
    # Not all of those: `run.model` does not refer to a global named "model".
    loaded = {s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    used = {name: namespace[name] for name in sorted(loaded & namespace.keys())}
    reachable = [*used.values(), *enclosed, *_imports(steps, namespace)]
    while reachable:  # such as `scale` in helpers.scale(X)
        module = reachable.pop()
        if isinstance(module, ModuleType) and not _release(module.__name__):
            found = {f"{module.__name__}.{n}": vars(module).get(n) for n in names}
            reachable += [v for name, v in found.items() if name not in used]
            used |= found
            _note(imports, module.__name__, names)
    defaults = function.__defaults__, function.__kwdefaults__
    return code, defaults, vars(function), enclosed, used


def _note(imports: set, module: str, names: list[str]) -> None:
    if module in sys.modules and module != "__main__":  # Any other is sent by value.
        imports.update((module, name) for name in names)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield the bytecode of some code, and of the code nested in it."""
    yield from (s for s in dis.get_instructions(code) if s.opname != "EXTENDED_ARG")
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            yield from _instructions(nested)


def _imports(
    steps: list[dis.Instruction], namespace: dict[str, Any]
) -> Iterator[ModuleType]:
    """Yield the modules that some code imports only when it runs."""
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):
                yield __import__(
                    step.argval, namespace, None, members.argval, level.argval
                )


def _release(module_name: str | None) -> tuple[Any, str] | None:
    """Return the name and version of an installed module, and None for the user's."""
    package = str(module_name).partition(".")[0]
    module = sys.modules.get(package)
    if file := getattr(module, "__file__", None):
        is_installed = package != "__main__" and _is_installed(Path(file))
    else:
        is_installed = package in sys.stdlib_module_names
    if is_installed or package == "sklearn_synth":
        return module_name, str(getattr(module, "__version__", sys.version))
    return None


@cache
def _is_installed(file: Path) -> bool:
    """Tell whether a top-level module or package is compiled or a library."""
    folder = file.parents[file.stem == "__init__"]
    is_library = folder.name in ("site-packages", "dist-packages")
    if is_library or folder == _STANDARD_LIBRARY or file.suffix != ".py":
        return True
    # pip's --target may put libraries beside the user's files, and lists what it put.
    entry = f"\n{file.relative_to(folder).as_posix()},".encode()
    records = folder.glob("*.dist-info/RECORD")
    return any(entry in b"\n" + record.read_bytes() for record in records)


def _pickled_parts(value: Any) -> Any:
    """Return what pickle would save of an object."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    except TypeError as error:
        raise TypeError(
            f"memory cannot tell whether {value!r} has changed, and a model, metric or "
            f"generator refers to it: {error}"
        ) from error
    if isinstance(reduced, str):  # a built-in function, say
        return _release(getattr(value, "__module__", None) or "builtins"), reduced
    make, arguments, state, *items = (*reduced, None)[:5]
    kind = type(value)
    if isinstance(state, dict) and kind.__module__.startswith("sklearn_synth."):
        # A truth is the same before and after it has cached its integrals.
        cached = {n for n in state if type(getattr(kind, n, None)) is cached_property}
        state = {name: state[name] for name in state if name not in cached}
    return kind, make, arguments, state, [list(i) for i in items if i]
