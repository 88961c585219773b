"""Every small change to a function's source: one operator, constant, name, call or index at a time."""

import ast
import copy

OPERATORS = [[ast.Add, ast.Sub, ast.Mult, ast.Div], [ast.Pow, ast.Mult], [ast.BitAnd, ast.BitOr, ast.BitXor]]
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
LOOKALIKES = [["min", "max"], ["minimum", "maximum"], ["sum", "mean", "prod"], ["exp", "log"]]


def others(item, families):
    return [other for family in families if item in family for other in family if other != item]


def variants(node, names):
    """What could stand in this node's place."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in others(type(op), OPERATORS))
            yield from [left, right, ast.BinOp(right, op, left)]
        case ast.BoolOp(op, values):
            yield ast.BoolOp(ast.Or() if isinstance(op, ast.And) else ast.And(), values)
            yield from values
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Compare(left, [op], right):
            yield from (ast.Compare(left, [other()], right) for other in others(type(op), [COMPARISONS]))
        case ast.IfExp(test, body, orelse):
            yield from [body, orelse, ast.IfExp(test, orelse, body)]
        case ast.Constant(int() | float() as number):
            yield from (ast.Constant(other) for other in [number + 1, number - 1, number + 0.01])
        case ast.Call(function, arguments):
            yield from arguments
            if isinstance(function, ast.Attribute):
                yield function.value
            if arguments or node.keywords:
                yield ast.Call(function, arguments[:-1], [])
        case ast.Attribute(value, name):
            yield from (ast.Attribute(value, other) for other in others(name, LOOKALIKES))
        case ast.Subscript(value):
            yield value
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(other) for other in others(name, [names, *LOOKALIKES]))
            if name in names:
                yield from (ast.BinOp(node, op, ast.Constant(1)) for op in [ast.Add(), ast.Sub()])


def mutants(source):
    """The sources of the mutants of one function."""
    tree = ast.parse(source)
    parameters = [argument.arg for argument in tree.body[0].args.args]
    assigned = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    names = sorted({*parameters, *assigned})
    found = set()
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            for place, child in enumerate(value if isinstance(value, list) else [value]):
                for variant in variants(child, names):
                    changed = copy.copy(value) if isinstance(value, list) else variant
                    if isinstance(value, list):
                        changed[place] = variant
                    setattr(parent, field, changed)
                    found.add(ast.unparse(tree))
                    setattr(parent, field, value)
    return sorted(found - {ast.unparse(tree)})
