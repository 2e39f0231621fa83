"""An explanation as an equation of diagram elements, in which every operand is a link."""

import ast
from collections.abc import Sequence

from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import translate
from embexplorer.core.notation import split_scripts
from embexplorer.queries.diagrams.elements import (
    Element,
    Fraction,
    Layout,
    Parentheses,
    Script,
    Space,
    Text,
    Tile,
    create_row,
)
from embexplorer.queries.diagrams.result import link_explanation

_OPERATOR_SYMBOLS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×"}
_GAP = 0.3


def typeset_label(label: str) -> Element:
    """Return `label` with its subscripts and superscripts."""
    spans = split_scripts(translate(label))
    return create_row(*(Script(Text(text), script) if script else Text(text) for text, script in spans))


def typeset_equation(explanation: Explanation, has_symbols: bool = True, is_wrapped: bool = False) -> Element:
    """Return "label = formula in symbols = formula in numbers = value"; the symbols if `has_symbols`.

    If `is_wrapped`, the numbers start a second line.
    """
    steps = [typeset_label(explanation.label)]
    if explanation.formula:
        parts = explanation.parts
        tree = ast.parse(explanation.formula.format(*(f"_{i}" for i in range(len(parts)))), mode="eval").body
        symbols = [typeset_label(part.label) for part in parts]
        numbers = [Text(text, colour="accent") for text in explanation.format_operands()]
        for operands in (symbols, numbers) if has_symbols else (numbers,):
            tiles = [
                Tile(operand, link_explanation(part), padding=(0, 0))
                for operand, part in zip(operands, parts, strict=True)
            ]
            steps += [Text("="), _typeset_node(tree, tiles)]
    value = Text(format_number(explanation.value, 3), colour="accent", is_bold=True)
    steps += [Text("="), Tile(value, link_explanation(explanation))]
    if not (is_wrapped and has_symbols and explanation.formula):
        return create_row(*steps, gap=_GAP)
    symbol_line, number_line = (
        create_row(*line, gap=_GAP, alignment=(0, 0.5)) for line in (steps[1:3], steps[3:])
    )
    return Layout([[steps[0], symbol_line], [Space(), number_line]], _GAP, _GAP)


def _typeset_node(node: ast.expr, operands: Sequence[Element], is_factor: bool = False) -> Element:
    """Return the element of `node`. If `is_factor`, a sum or difference gets parentheses."""
    match node:
        case ast.Name(id=placeholder):
            return operands[int(placeholder[1:])]
        case ast.Call(func=ast.Name(id=name), args=[first, *others]):
            arguments = [_typeset_node(first, operands)]
            for other in others:
                arguments += [Text(", "), _typeset_node(other, operands)]
            return create_row(typeset_label(name), Parentheses(create_row(*arguments)))
        case ast.UnaryOp(operand=operand):
            return create_row(Text("−"), _typeset_node(operand, operands, True))
        case ast.BinOp(op=ast.Div()):
            return Fraction(_typeset_node(node.left, operands), _typeset_node(node.right, operands))
        case ast.BinOp(op=ast.Pow()):
            base = _typeset_node(node.left, operands, True)
            return create_row(base, Script(_typeset_node(node.right, operands), "sup"))
        case ast.BinOp(op=operator):
            is_product = isinstance(operator, ast.Mult)
            left = _typeset_node(node.left, operands, is_product)
            right = _typeset_node(node.right, operands, not isinstance(operator, ast.Add))
            row = create_row(left, Text(_OPERATOR_SYMBOLS[type(operator)]), right, gap=_GAP)
            return Parentheses(row) if is_factor and not is_product else row
    return Text(ast.unparse(node))
