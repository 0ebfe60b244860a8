"""The ways in which a MATLAB-style function might be called."""

import re
from itertools import product
from typing import List

from .python_callings import COUNT_NAME, DATA_NAME, MEAN_NAME

_HEADER = re.compile(r"^[ \t]*function\b(?:[^(\n%]|(?<=\.\.\.)\n)*\(([^)]*)\)", re.M)
_OF_THE_MEAN = re.compile(r"^m_?[A-Zx]")
_OF_A_SIZE = re.compile(r"^[nmdp]$|row|col|num|dim|size|sample|obs|feat", re.I)
_MOST_BY_NAME = 10


def argument_names(path: str) -> List[str]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        header = _HEADER.search(file.read())
    return re.findall(r"~|\w+", header.group(1)) if header else []


def callings(inputs: int, has_varargin: bool, names: List[str]) -> List[List[str]]:
    """What each argument might be, the likeliest first. Those after the last are left out."""
    if inputs < 2:
        return [["X"]] + [["X", "k"]] * has_varargin
    usual = [["X", "k"], ["k", "X"], ["X"], ["X", "_"]]
    if inputs > 2:
        rest = ["_"] * (inputs - 3)
        usual += [["X", "_", "k", *rest], ["X", "k", "_", *rest], ["X", "_", "_", *rest]]
    return usual + [each for each in _by_name(names[:inputs]) if each not in usual][:_MOST_BY_NAME]


def _by_name(names: List[str]) -> List[List[str]]:
    """Those that give the data, and each other role once, to arguments that are named for it.

    An argument for test samples gets the data too.
    """

    def roles(name: str) -> List[str]:
        if MEAN_NAME.search(name) or _OF_THE_MEAN.search(name):
            return ["mean"]
        if "test" in name.lower():
            return ["X", "_"]
        if DATA_NAME.search(name) and not _OF_A_SIZE.search(name):
            return ["X"]
        own = ["k"] * bool(COUNT_NAME.search(name)) + ["n", "p"] * bool(_OF_A_SIZE.search(name))
        return own or ["X", "_"]

    choices = product(*map(roles, names[:6]))
    repeatable = {"_", "X"} if any("test" in name.lower() for name in names) else {"_"}
    return [
        list(each)
        for each in choices
        if "X" in each and all(each.count(role) == 1 for role in set(each) - repeatable)
    ]
