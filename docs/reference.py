"""Writes the library's reference, from its docstrings, into the given folder."""

import sys
from inspect import isfunction
from pathlib import Path
from typing import get_type_hints

import pdoc

import fogline

# Asking for each name also loads it, which pdoc needs.
offered = [getattr(fogline, name) for name in fogline.__all__]
results = {get_type_hints(each).get("return") for each in offered if isfunction(each)}
modules = {getattr(result, "__module__", "") for result in results}
result_modules = sorted(module for module in modules if module.startswith("fogline."))
pdoc.pdoc("fogline", *result_modules, output_directory=Path(sys.argv[1]))
