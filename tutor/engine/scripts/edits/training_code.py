"""The part of a script that edits are tried on, and what its statements appear to be for."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from tutor.engine.scripts.syntax import Script, called_name, is_reference, names_in, target_of
from tutor.engine.scripts.watcher.trace import Snapshot

T = TypeVar("T", bound=ast.AST)
REDUCTIONS = ("sum", "mean", "average", "fsum", "fmean")
_REPORTING = ("print", "append", "plot", "scatter", "write", "info", "format")


class TrainingCode:
    """`code` is what runs for every update. `values` are those that were seen, by their paths."""

    def __init__(self, script: Script, code: Sequence[ast.AST], values: Snapshot) -> None:
        self.script, self.code = script, code
        self.values = {path.lstrip("^"): value for path, value in reversed(values.items())}

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        found: dict[ast.AST, None] = {}
        waiting = list(reversed(self.code))
        while waiting:
            node = waiting.pop()
            is_reporting = isinstance(node, ast.Expr) and called_name(node.value) in _REPORTING
            if is_reporting and called_name(getattr(node, "value", node)) == "append":
                is_reporting = not any(isinstance(each, ast.BinOp) for each in ast.walk(node))
            if not is_reporting and not isinstance(node, ast.JoinedStr):
                found[node] = None
                waiting += reversed(list(ast.iter_child_nodes(node)))
        return list(found)

    def all(self, kind: type[T]) -> list[T]:
        return [node for node in self._nodes if isinstance(node, kind)]

    @cached_property
    def loops(self) -> list[ast.For | ast.While]:
        return [node for node in self._nodes if isinstance(node, ast.For | ast.While)]

    @cached_property
    def assignments(self) -> list[ast.Assign | ast.AugAssign]:
        return [node for node in self._nodes if isinstance(node, ast.Assign | ast.AugAssign)]

    @cached_property
    def results(self) -> list[tuple[ast.stmt, ast.expr]]:
        """Each value that is assigned or returned, taking a tuple's one by one."""
        statements: list[ast.Assign | ast.AugAssign | ast.Return] = [
            *self.assignments,
            *self.all(ast.Return),
        ]
        return [
            (each, part)
            for each in statements
            if each.value is not None
            for part in (each.value.elts if isinstance(each.value, ast.Tuple) else [each.value])
        ]

    @cached_property
    def blocks(self) -> list[list[ast.stmt]]:
        bodies = (getattr(node, "body", None) for node in self._nodes)
        return [body for body in bodies if isinstance(body, list)]

    @cached_property
    def setup(self) -> list[ast.Assign]:
        """The assignments elsewhere that the code depends on, the last first."""
        inside = set(self._nodes)
        outside = [
            node
            for node in self.script.nodes
            if isinstance(node, ast.Assign) and node not in inside
        ]
        needed = names_in(*self.code)
        for call in self.script.nodes:  # values may come in as arguments, under other names
            if isinstance(call, ast.Call) and self.function_called(call):
                needed |= names_in(call)
        for function in self.script.functions:
            needed |= names_in(*(node for node in function.body if isinstance(node, ast.Return)))
        found: list[ast.Assign] = []
        while more := [a for a in outside if a not in found and names_in(*a.targets) & needed]:
            found += more
            needed |= names_in(*more)
        return sorted(found, key=lambda node: -node.lineno)

    def making(self, name: str) -> list[ast.stmt]:
        """The statements elsewhere that assign to a variable or add to it, in order."""
        found: list[ast.stmt] = []
        for node in self.script.nodes:
            if isinstance(node, ast.Assign):
                parts = [part for each in node.targets for part in getattr(each, "elts", [each])]
                if name in (ast.unparse(part).split("[")[0] for part in parts):
                    found.append(node)
            elif isinstance(node, ast.Expr) and ast.unparse(node).startswith(f"{name}.append("):
                found.append(node)
        return sorted(set(found) - set(self._nodes), key=lambda each: each.lineno)

    @cached_property
    def numpy_prefix(self) -> str:
        imports = (each for each in self.script.nodes if isinstance(each, ast.alias))
        return next((f"{each.asname or 'numpy'}." for each in imports if each.name == "numpy"), "")

    def function_called(self, call: ast.Call) -> ast.FunctionDef | None:
        name = called_name(call)
        return next((each for each in self.script.functions if each.name == name), None)

    def is_running_total(self, statement: ast.stmt) -> bool:
        """Whether what it adds to is started afresh for each update, as a gradient is."""
        target = target_of(statement)
        name = ast.unparse(
            target.value if isinstance(target, ast.Subscript) else target or statement
        )
        loops = [node for node in self.script.ancestors(statement) if node in self.loops]
        for other in self.all(ast.Assign):
            parts = [part for each in other.targets for part in getattr(each, "elts", [each])]
            if name in map(ast.unparse, parts) and is_zero(other.value):
                enclosing = list(self.script.ancestors(other))
                # In a whole function, its outermost loop is the one over updates.
                return any(loop in enclosing for loop in loops) or not self._trains(enclosing)
        return False

    def _trains(self, enclosing: Sequence[ast.AST]) -> bool:
        return self.code[0] in enclosing

    @cached_property
    def updates(self) -> list[tuple[ast.BinOp | ast.AugAssign, ast.expr, ast.expr]]:
        """Each `old ± step`, with its old value and its step."""
        found: list[tuple[ast.BinOp | ast.AugAssign, ast.expr, ast.expr]] = []
        old: ast.expr
        for node in self._nodes:
            if isinstance(node, ast.AugAssign):
                old, step = node.target, node.value
            elif isinstance(node, ast.BinOp) and self._is_whole_value(node):
                old, step = node.left, node.right
            else:
                continue
            if not isinstance(node.op, ast.Add | ast.Sub) or not is_reference(old):
                continue
            is_own = ast.unparse(old) == ast.unparse(
                target_of(self.script.statement_of(node)) or node
            )
            could_be_step = isinstance(step, ast.BinOp) or (
                is_own and not isinstance(step, ast.Constant)
            )
            if could_be_step and not self.is_running_total(self.script.statement_of(node)):
                found.append((node, old, step))
        return found

    def _is_whole_value(self, node: ast.BinOp) -> bool:
        parent = self.script.parents[node]
        return not isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Attribute)

    @cached_property
    def update_statements(self) -> list[ast.stmt]:
        return list(dict.fromkeys(self.script.statement_of(node) for node, _, _ in self.updates))

    def reductions(self) -> Iterator[tuple[ast.Call, ast.expr]]:
        """Each sum or mean, with the term that it adds up."""
        for call in self.all(ast.Call):
            if called_name(call) not in REDUCTIONS:
                continue
            if call.args and not isinstance(call.args[0], ast.Constant):
                term = call.args[0]
                yield call, term.elt if isinstance(term, ast.GeneratorExp | ast.ListComp) else term
            elif isinstance(call.func, ast.Attribute):
                yield call, call.func.value

    def products(self) -> Iterator[tuple[ast.expr, ast.expr, ast.expr]]:
        """Each product, entry by entry or of matrices, with its two sides."""
        for node in self._nodes:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult):
                yield node, node.left, node.right
            elif isinstance(node, ast.Call) and called_name(node) in ("dot", "matmul", "mm"):
                if len(node.args) == 2:
                    yield node, node.args[0], node.args[1]
                elif node.args and isinstance(node.func, ast.Attribute):
                    yield node, node.func.value, node.args[0]

    @cached_property
    def factors(self) -> list[str]:
        """The first few things that are multiplied and are not parameters: x is among them."""
        sides = [side for _, left, right in self.products() for side in (right, left)]
        updated = {ast.unparse(old) for _, old, _ in self.updates}
        texts = dict.fromkeys(self.script.source(side) for side in sides if is_reference(side))
        return [text for text in texts if text not in updated][:5]

    @cached_property
    def unused_attributes(self) -> list[str]:
        used = {ast.unparse(each) for each in self.all(ast.Attribute)}
        made = (each.targets[0] for each in self.script.nodes if isinstance(each, ast.Assign))
        names = [ast.unparse(each) for each in made if isinstance(each, ast.Attribute)]
        return [name for name in names if name not in used]

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For each variable, those that it could be mistaken for, such as `db` for `dw`."""
        groups: list[Sequence[ast.AST]] = [
            each.elts for each in self.script.nodes if isinstance(each, ast.Tuple)
        ]
        blocks: list[Sequence[ast.stmt]] = [*self.blocks, self.setup]
        for block in blocks:
            groups.append([target for each in block if (target := target_of(each)) is not None])
        groups += [each.targets for each in self.setup]
        groups += [(left, right) for _, left, right in self.products()]
        texts = [[ast.unparse(each) for each in group if is_reference(each)] for group in groups]
        texts += [[each.arg for each in node.args] for node in self.all(ast.arguments)]
        found: dict[str, list[str]] = {}
        for first, second in (pair for group in texts for pair in pairwise(group)):
            for one, other in ((first, second), (second, first)):
                if one != other and other not in found.setdefault(one, []):
                    found[one].append(other)
        return found

    @cached_property
    def unread(self) -> list[str]:
        """The variables that the code is given or works out, and then never looks at."""
        names = self.all(ast.Name)
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        given = [*(name.id for name in names), *(each.arg for each in self.all(ast.arg))]
        return [name for name in dict.fromkeys(given) if name not in read and name != "_"]


def is_zero(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple | ast.List):
        return bool(node.elts) and all(map(is_zero, node.elts))
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Mult) and is_zero(node.left)
    if isinstance(node, ast.ListComp):
        return is_zero(node.elt)
    return called_name(node).startswith("zeros") or getattr(node, "value", None) == 0
