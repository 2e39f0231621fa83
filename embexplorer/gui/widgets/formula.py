"""Typesetting of an explanation's formula as Qt rich text, with stacked fractions."""

import ast
import html
from collections.abc import Sequence
from typing import NamedTuple

from embexplorer.core.messages import translate
from embexplorer.core.notation import split_scripts
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_direction import force_left_to_right

_OPERATOR_SYMBOLS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "/"}
_PRECEDENCES = {ast.Add: 1, ast.Sub: 1, ast.Mult: 2, ast.Div: 2}
_BRACKET_SIZE = 2.3  # ems
_NEGATION_PRECEDENCE = 3
_POWER_BASE_PRECEDENCE = 4
_FUNCTION_SYMBOLS = {"log2": "log<sub>2</sub>", "log10": "log<sub>10</sub>", "sqrt": "√"}


class _Fraction(NamedTuple):
    """A stacked fraction of two rich texts."""

    numerator: str
    denominator: str


class _Bracket(NamedTuple):
    """A parenthesis around a stacked fraction, which is as tall as both of its rows."""

    symbol: str


_Fragment = str | _Fraction | _Bracket


def typeset_label(label: str) -> str:
    """Return `label` translated and escaped as rich text, with its subscripts and superscripts."""
    return "".join(
        f"<{script}>{html.escape(text)}</{script}>" if script else html.escape(text)
        for text, script in split_scripts(force_left_to_right(translate(label)))
    )


def typeset_formula(formula: str, operands: Sequence[str], em_size: float) -> str:
    """Return "= `formula`" as rich text for a font of `em_size` pixels. `operands` replace {0}, {1}, ..."""
    placeholders = [f"_{index}" for index in range(len(operands))]
    tree = ast.parse(formula.format(*placeholders), mode="eval").body
    fragments = ["= ", *_typeset_node(tree, operands, stack_fractions=True)]
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add) and _has_fraction(fragments):
        # A line with a fraction cannot wrap, so the last term gets its own line.
        first_line = ["= ", *_typeset_node(tree.left, operands, stack_fractions=True)]
        second_line = ["&nbsp;&nbsp;&nbsp;+ ", *_typeset_node(tree.right, operands, stack_fractions=True)]
        return _render_line(first_line, em_size) + _render_line(second_line, em_size)
    return _render_line(fragments, em_size)


def _has_fraction(fragments: Sequence[_Fragment]) -> bool:
    return any(isinstance(fragment, _Fraction) for fragment in fragments)


def _enclose(fragments: Sequence[_Fragment]) -> list[_Fragment]:
    """Return `fragments` in parentheses, which are tall if they hold a stacked fraction."""
    if _has_fraction(fragments):
        return [_Bracket("("), *fragments, _Bracket(")")]
    return ["(", *fragments, ")"]


def _render_line(fragments: Sequence[_Fragment], em_size: float) -> str:
    """Return `fragments` as a paragraph, or as a two-row table whose cell borders are fraction bars."""
    if not _has_fraction(fragments):
        return f"<p>{''.join(map(str, fragments))}</p>"
    fraction_bar = f"border-bottom:1px solid {theme.get_theme().text}"
    top_row = ""
    bottom_row = ""
    pending_text = ""
    for fragment in fragments:
        if isinstance(fragment, str):
            pending_text += fragment
            continue
        top_row += _render_text_cell(pending_text)
        pending_text = ""
        if isinstance(fragment, _Bracket):
            style = f"font-size:{_BRACKET_SIZE * em_size:.0f}px; font-weight:100; padding:0"
            top_row += f"<td rowspan=2 valign=middle style='{style}'>{fragment.symbol}</td>"
            continue
        top_row += f"<td align=center valign=bottom style='{fraction_bar}'>{fragment.numerator}</td>"
        bottom_row += f"<td align=center>{fragment.denominator}</td>"
    top_row += _render_text_cell(pending_text)
    rows = f"<tr>{top_row}</tr><tr>{bottom_row}</tr>"
    return f"<table cellspacing=0 cellpadding=2 style='border-collapse:collapse'>{rows}</table>"


def _render_text_cell(text: str) -> str:
    """Return a cell of `text` that spans both rows and wraps only if it has a link; "" for no text."""
    if not text:
        return ""
    style = "" if "href" in text else " style='white-space:nowrap'"
    return f"<td rowspan=2 valign=middle{style}>{text}</td>"


def _typeset_node(
    node: ast.expr, operands: Sequence[str], stack_fractions: bool, min_precedence: int = 0
) -> list[_Fragment]:
    """Return the fragments of `node`, in parentheses if its precedence is below `min_precedence`.

    A division is stacked if `stack_fractions` is true, and a division within it is written with a slash.
    """

    def typeset_inline(child: ast.expr, min_precedence: int = 0) -> str:
        return "".join(map(str, _typeset_node(child, operands, False, min_precedence)))

    match node:
        case ast.Name(id=placeholder):
            return [operands[int(placeholder[1:])]]
        case ast.Call(func=ast.Name(id=name), args=arguments):
            fragments: list[_Fragment] = []
            for index, argument in enumerate(arguments):
                if index > 0:
                    fragments.append(", ")
                fragments += _typeset_node(argument, operands, stack_fractions)
            return [_FUNCTION_SYMBOLS.get(name, name), *_enclose(fragments)]
        case ast.UnaryOp(operand=operand):
            return ["−", *_typeset_node(operand, operands, stack_fractions, _NEGATION_PRECEDENCE)]
        case ast.BinOp(op=ast.Pow()):
            base = typeset_inline(node.left, _POWER_BASE_PRECEDENCE)
            return [f"{base}<sup>{typeset_inline(node.right)}</sup>"]
        case ast.BinOp(op=ast.Div()) if stack_fractions:
            return [_Fraction(typeset_inline(node.left), typeset_inline(node.right))]
        case ast.BinOp():
            precedence = _PRECEDENCES[type(node.op)]
            # Subtraction and division are not associative: a − (b − c) needs its parentheses.
            right_precedence = precedence + 1 if isinstance(node.op, ast.Sub | ast.Div) else precedence
            fragments = [
                *_typeset_node(node.left, operands, stack_fractions, precedence),
                f" {_OPERATOR_SYMBOLS[type(node.op)]} ",
                *_typeset_node(node.right, operands, stack_fractions, right_precedence),
            ]
            return _enclose(fragments) if precedence < min_precedence else fragments
    return [html.escape(ast.unparse(node))]
