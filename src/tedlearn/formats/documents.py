"""XML, HTML and Python source: one tree a file, from each format's usual parser."""

import ast
import warnings
from xml.etree import ElementTree
from xml.parsers import expat

from tedlearn.errors import TedlearnError
from tedlearn.formats.source import decode
from tedlearn.trees.objects import Label, from_ast, from_element, local_name
from tedlearn.trees.tree import Tree


def parse_xml(content: bytes, node_label: str | None) -> Tree:
    """Read XML. Expat loads no external entity, and bounds the expansion of internal ones."""
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        line, column = error.position
        cause = expat.ErrorString(error.code)
        if "entity" in str(cause):
            cause = f"{cause} (external entities and DTDs are never loaded)"
        raise TedlearnError(f"line {line}, column {column + 1}: not valid XML: {cause}") from None
    except (LookupError, ValueError) as error:
        raise TedlearnError(f"line 1: {error}; save the file as UTF-8") from None
    return from_element(root, _tags_only(node_label))


def parse_html(content: bytes, node_label: str | None) -> Tree:
    """Read HTML, supplying the tags that it may leave out."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        root = etree.fromstring(decode(content).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise TedlearnError(f"line {error.lineno}: not valid HTML: {error.msg}") from None
    for fault in parser.error_log.filter_from_fatals():  # the parser has dropped the rest
        cause = "it is nested too deeply" if "depth" in fault.message else fault.message.strip()
        raise TedlearnError(f"line {fault.line}: cannot read this HTML: {cause}")
    if root is None:
        raise TedlearnError("there are no HTML elements in this file")
    root.extend(list(root.itersiblings()))  # where libxml2 leaves whatever follows </html>
    return from_element(root, _tags_only(node_label))


def parse_python(content: bytes, node_label: str | None) -> Tree:
    """Read Python source, without running it."""
    _check_choice(node_label, "type")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
    except SyntaxError as error:
        raise TedlearnError(f"line {error.lineno or 1}: not valid Python: {error.msg}") from None
    except ValueError as error:
        raise TedlearnError(f"not valid Python: {error}") from None
    except (RecursionError, MemoryError):
        raise TedlearnError("this code is nested too deeply for Python's parser") from None
    return from_ast(module, (lambda node: type(node).__name__) if node_label else None)


def _tags_only(node_label: str | None) -> Label:
    _check_choice(node_label, "tag")
    return (lambda element: local_name(element.tag)) if node_label else None


def _check_choice(node_label: str | None, choice: str) -> None:
    if node_label not in (None, choice):
        raise TedlearnError(f"this format's only node label is {choice!r}, not {node_label!r}")
