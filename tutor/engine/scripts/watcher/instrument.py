"""Adds calls to the recorder to a script's syntax tree. Every line keeps its number."""

from __future__ import annotations

import ast
import copy
from typing import cast

from tutor.engine.scripts.watcher.trace import OPERAND, Job

RECORDER = "__recorder__"
_PLOTTING = ("matplotlib", "seaborn", "pylab")


def loops_of(tree: ast.AST) -> list[ast.For | ast.While]:
    """In the order in which they are written, which gives each its number."""
    loops = [node for node in ast.walk(tree) if isinstance(node, (ast.For, ast.While))]
    return sorted(loops, key=lambda loop: (loop.lineno, loop.col_offset))


def instrumented(tree: ast.Module, job: Job) -> ast.Module:
    result: ast.Module = _Instrumenter(tree, job).visit(tree)
    return ast.fix_missing_locations(result)


def _statement(text: str, beside: ast.AST) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, beside)
    return statement


def _guarded(body: list[ast.stmt], afterwards: str, beside: ast.AST) -> ast.stmt:
    return ast.copy_location(ast.Try(body, [], [], [_statement(afterwards, beside)]), beside)


def _of_recorder(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(RECORDER, ast.Load()), name, ast.Load())


class _OperandKeeper(ast.NodeTransformer):
    def __init__(self, wanted: frozenset[str] | None) -> None:
        self._wanted, self.count = wanted, 0

    def _kept(self, node: ast.expr) -> ast.expr:
        if isinstance(node, (ast.Constant, ast.Starred)):
            return node
        if self._wanted is not None and ast.unparse(node) not in self._wanted:
            return cast(ast.expr, self.visit(node))
        self.count += 1
        text = ast.Constant(f"{OPERAND}{ast.unparse(node)}\n{node.lineno}:{node.col_offset}")
        return ast.copy_location(ast.Call(_of_recorder("keep"), [text, self.visit(node)], []), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, (ast.Mult, ast.MatMult, ast.Sub)):
            return self.generic_visit(node)
        node.left, node.right = self._kept(node.left), self._kept(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "attr", "") not in ("dot", "matmul", "mm"):
            return self.generic_visit(node)
        node.args = [self._kept(argument) for argument in node.args]
        return node


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, job: Job) -> None:
        self._numbers = {loop: number for number, loop in enumerate(loops_of(tree))}
        self._job = job
        self._plotting_names: set[str] = set()

    def _loop(self, node: ast.For | ast.While) -> list[ast.stmt]:
        number = self._numbers[node]
        self.generic_visit(node)
        ending = f"if {RECORDER}.in_pass[{number}]: {RECORDER}.end_pass({number})"
        beginning = _statement(f"{RECORDER}.begin_pass({number})", node)
        node.body = [beginning, _guarded(node.body, ending, node)]
        guarded = _guarded([node], f"{RECORDER}.leave({number})", node)
        entering = _statement(f"{RECORDER}.enter({number})", node)
        if isinstance(node, ast.While):
            return [entering, guarded]
        assert isinstance(entering, ast.Expr)
        assert isinstance(entering.value, ast.Call)
        entering.value.args.append(node.iter)
        node.iter = entering.value
        return [guarded]

    visit_For = visit_While = _loop

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.FunctionDef:
        self.generic_visit(function)
        line = function.lineno
        returning = f"if {line} not in {RECORDER}.returned: {RECORDER}.first_return({line})"
        start = 0 if ast.get_docstring(function) is None else 1
        if function.body[start:]:
            function.body[start:] = [_guarded(function.body[start:], returning, function)]
        return function

    def _import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        package = getattr(node, "module", None) or ""
        if package == "__future__":
            return [node]
        for alias in node.names:
            if (package or alias.name).startswith(_PLOTTING):
                self._plotting_names.add(alias.asname or alias.name)
        return [node, _statement(f"{RECORDER}.after_import()", node)]

    visit_Import = visit_ImportFrom = _import

    def _calculation(self, node: ast.Assign | ast.AugAssign | ast.Return) -> ast.stmt:
        """The value is written twice, so that passes that are not recorded lose no speed."""
        if node.value is not None and not isinstance(node.value, ast.List):
            keeper = _OperandKeeper(self._job.operands)
            kept = keeper.visit(copy.deepcopy(node.value))
            if keeper.count:
                node.value = ast.copy_location(
                    ast.IfExp(_of_recorder("operands"), kept, node.value), node.value
                )
        return node

    visit_Assign = visit_AugAssign = visit_Return = _calculation

    def visit_Expr(self, statement: ast.Expr) -> ast.stmt:
        """Drawing takes far longer than the few updates that a trial looks at."""
        root = statement.value
        while isinstance(root, (ast.Call, ast.Attribute)):
            root = root.func if isinstance(root, ast.Call) else root.value
        if not self._job.plots and isinstance(root, ast.Name) and root.id in self._plotting_names:
            return ast.copy_location(ast.Pass(), statement)
        return statement
