"""Imports point one way, and form no cycle anywhere."""

import ast
import graphlib

from support import ROOT

PACKAGE = ROOT / "src" / "wordspan"
LAYERS = [
    {"kernels"},
    {"core", "columns"},
    {"patterns", "io"},
    {"serialize", "tokenizers", "transforms"},
    {"dataset"},
    {"integrations"},
    {"cli", "compat"},
]
# A few public names stand for code further up, and import it when they are called.
UPWARD = {
    ("core.base_transform", "serialize.files"),
    ("dataset.methods.outputs", "integrations.pytorch"),
    ("dataset.sink", "integrations.pytorch_devices"),
}


def imports_by_module():
    """Also those inside functions and for type checkers."""
    paths = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
        for folder in PACKAGE.iterdir()
        for path in folder.rglob("*.py")
    }
    found = {}
    for module, path in paths.items():
        names = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                names |= {name if name[9:] in paths else node.module for name in inner}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
        found[module] = {n[9:] for n in names if n.startswith("wordspan.")} & paths.keys() - {
            module
        }
    return found


def test_imports_point_down():
    height = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    edges = [(module, other) for module, others in imports_by_module().items() for other in others]
    assert {(a, b) for a, b in edges if height[b.split(".")[0]] > height[a.split(".")[0]]} == UPWARD


def test_there_is_no_cycle():
    graph = imports_by_module()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph) > 200
