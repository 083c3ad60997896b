"""Imports point one way, and results show themselves in a notebook."""

import ast
from pathlib import Path

import fogline

_LAYERS = """
    errors defaults filters progress threads kernels notebook bundle writing atlas
    rules tables replay vision sources workspace pseudonyms features networks discovery explain
    labels prediction live reporting studies verbs app cli
""".split()  # noqa: SIM905


def imported_layers(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fogline"):
            yield from node.module.split(".")[1:2] or [name.name for name in node.names]


def test_no_layer_imports_a_later_one():
    root = Path(fogline.__file__).parent
    upward = [
        (str(file), layer)
        for file in root.rglob("*.py")
        if not (own := file.relative_to(root).parts[0].removesuffix(".py")).startswith("__")
        for layer in imported_layers(file)
        if _LAYERS.index(layer) > _LAYERS.index(own)
    ]
    assert upward == []


def test_results_show_their_tables_and_no_weights(demo):
    page = demo._repr_html_()
    assert demo.discovery.strategies["strategy"][0] in page
    assert "log_loss" in page
    assert len(page) < 50_000
