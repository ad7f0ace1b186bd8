"""What a source file imports when it runs, read from its text."""

import ast
import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from matchfit.models.registry import MODELS
from matchfit_flows.workspace.files import digest

MODELS_PACKAGE = "matchfit.models"  # It imports each class on first use.
MODULE_OF_CLASS = {path.partition(":")[2]: path.partition(":")[0] for path in MODELS.values()}
IMPORTING_FUNCTIONS = {"model_class", "import_module", "resolve_name", "__import__"}


@dataclass(frozen=True)
class Imports:
    names: set[str]  # dotted, each of a module or of something in one
    chooses_model: bool  # whether it may pick a built-in model by a name known only as it runs


_RULES = digest(Path(__file__), MODELS)  # What was read under other rules is read again.
_read: dict[str, Imports] = {}  # by a hash of the rules, the package and the source


@contextmanager
def remembered_in(file: Path) -> Iterator[None]:
    """Keep what was read for the next command, which then parses only the files that changed."""
    stored = TypeAdapter(dict[str, Imports])
    known = {}
    with suppress(OSError, ValidationError):
        known = stored.validate_json(file.read_bytes())
    _read.update({key: imports for key, imports in known.items() if key.startswith(_RULES)})
    yield
    if _read != known:
        file.write_bytes(stored.dump_json(_read))


def read_imports(source: bytes, package: str) -> Imports:
    """Inside functions too, and by name. `package` is where relative imports start."""
    key = f"{_RULES} {package} {sha256(source).hexdigest()}"
    if key not in _read:
        _read[key] = _imports_in(source, package)
    return _read[key]


def _imports_in(source: bytes, package: str) -> Imports:
    nodes = list(_executed_nodes(_parse(source)))
    names = {name for node in nodes for name in _imported_by(node, package)}

    mentions = [_identifier(node) for node in nodes]
    calls = [_identifier(n.func) for n in nodes if isinstance(n, ast.Call) and _literal_argument(n)]
    registry_uses = sum(map(mentions.count, ["model_class", "model_path", "MODELS"]))
    is_renamed = any(
        isinstance(node, ast.alias) and node.name == "model_class" and node.asname for node in nodes
    )
    holds_package = bool({"matchfit", MODELS_PACKAGE} & names)
    chooses_model = (
        registry_uses > calls.count("model_class")
        or is_renamed
        or (holds_package and "getattr" in mentions)
    )
    return Imports(names, chooses_model)


def _parse(source: bytes) -> ast.Module:
    gc.disable()  # In Python 3.11 a collection can let another thread into the parser (gh-106905).
    try:
        return ast.parse(source)
    finally:
        gc.enable()


def _executed_nodes(tree: ast.Module) -> Iterator[ast.AST]:
    """All but those under `if TYPE_CHECKING:`."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.If) and _identifier(node.test) == "TYPE_CHECKING":
            waiting.extend(node.orelse)
        else:
            waiting.extend(ast.iter_child_nodes(node))


def _imported_by(node: ast.AST, package: str) -> list[str]:
    match node:
        case ast.Import(names=aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(module=module, names=aliases, level=level):
            origin = _absolute("." * level + (module or ""), package)
            names = [f"{origin}.{alias.name}" for alias in aliases]
            if origin == MODELS_PACKAGE:
                names += [module for alias in aliases for module in _lazy_modules(alias.name)]
            return names
        case ast.Attribute(attr=name):  # such as `matchfit.models.SVMClassifier`
            return _lazy_modules(name)
        case ast.Call(func=function) if _identifier(function) in IMPORTING_FUNCTIONS:
            if target := _literal_argument(node):
                if _identifier(function) == "model_class":
                    target = MODELS.get(target, target)
                module, _, name = target.partition(":")
                return [_absolute(module, package), *_lazy_modules(name)]
    return []


def _lazy_modules(name: str) -> list[str]:
    """The modules that `from matchfit.models import NAME` loads."""
    return [module for cls, module in MODULE_OF_CLASS.items() if name in (cls, "*")]


def _absolute(module: str, package: str) -> str:
    try:
        return resolve_name(module, package)
    except ImportError:  # It leads out of the package, and fails if it is ever run.
        return package


def _identifier(node: ast.AST) -> str | None:
    """`b`, for both `b` and `a.b`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return None


def _literal_argument(call: ast.Call) -> str | None:
    match call.args:
        case [ast.Constant(value=str(text)), *_]:
            return text
    return None
