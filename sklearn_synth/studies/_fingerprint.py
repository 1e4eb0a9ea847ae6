"""A digest of data, estimators and code that changes whenever their content does.

A pickle names a function or class without its code, so it would miss an edit. Here the
user's own code counts by content, with the helpers and constants that it refers to.
Installed code counts by name and version.
"""

import copyreg
import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes}
_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    str(Path(__file__).parents[1]),
)
# What Python and pickle keep in a class for themselves.
_BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__firstlineno__", "_abc_impl"}
_BOOKKEEPING |= {"__slotnames__", "__annotations__", "__dataclass_fields__"}


def fingerprint(value: Any) -> str:
    """Return 32 hexadecimal digits that are the same in every process."""
    return _Reader().digest(value)


class _Reader:
    def __init__(self) -> None:
        self.open: list[int] = []  # the objects being read, which may hold themselves

    def digest(self, value: Any) -> str:
        if type(value) in _ATOMS:
            return repr(value)
        if id(value) in self.open:
            return f"cycle {len(self.open) - self.open.index(id(value))}"
        self.open.append(id(value))
        parts = _parts(value)
        if isinstance(parts, np.ndarray):
            content = parts.view(np.uint8).data
        elif _ATOMS.issuperset(map(type, parts)) and not isinstance(parts, set):
            content = memoryview(repr(parts).encode())
        else:
            digests = map(self.digest, parts)
            in_order = sorted(digests) if isinstance(parts, set) else list(digests)
            content = memoryview(repr(in_order).encode())
        self.open.pop()
        digest = hashlib.sha256(content)
        digest.update(type(value).__name__.encode())
        return digest.hexdigest()[:32]


def _parts(value: Any) -> Any:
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
    if value is check_random_state(None):  # SciPy's distributions hold it.
        return ["global random state"]
    return _code_parts(value) or _pickled_parts(value)


def _code_parts(value: Any) -> Any:
    if isinstance(value, CodeType):
        signature = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
        handlers = value.co_exceptiontable
        return value.co_code, value.co_consts, value.co_names, signature, handlers
    if isinstance(value, FunctionType):
        return _function_parts(value)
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
    if hasattr(type(value), "cache_info") or isinstance(
        value, staticmethod | classmethod
    ):
        return [value.__wrapped__]
    return None


def _function_parts(function: FunctionType) -> Any:
    code, namespace = function.__code__, function.__globals__
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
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
    defaults = function.__defaults__, function.__kwdefaults__
    return code, defaults, vars(function), enclosed, used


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


def _release(module_name: str) -> tuple[str, str] | None:
    """Return the name and version of an installed module, and None for the user's."""
    package = module_name.partition(".")[0]
    module = sys.modules.get(package)
    file = getattr(module, "__file__", None)
    is_installed = (
        file.startswith(_INSTALLED) if file else package in sys.stdlib_module_names
    )
    if not is_installed or package == "__main__":
        return None
    return module_name, str(getattr(module, "__version__", sys.version))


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
        state = {
            name: part
            for name, part in state.items()
            if not isinstance(getattr(kind, name, None), cached_property)
        }
    return kind, make, arguments, state, [list(i) for i in items if i]
