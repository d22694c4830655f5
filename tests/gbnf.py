"""Whether a grammar in GBNF allows a text. A token such as `<[5]>` stands for itself."""

import json
import re
import sys
from collections.abc import Callable
from functools import cache

Matcher = Callable[
    [set[int]], set[int]
]  # from the places where it may start to those where it ends
PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|<\[\d+\]>|\[[^\]]*\]|[\w-]+|\{[\d,]+\}|\S')
COUNTS = {"?": "0,1", "*": "0,", "+": "1,"}
sys.setrecursionlimit(10_000)  # free text is a rule for each character


def allows(grammar: str, text: str) -> bool:
    bodies = dict(line.split(" ::= ", 1) for line in grammar.rstrip("\n").split("\n"))

    @cache
    def rule(name: str) -> Matcher:
        return choice(PIECE.findall(bodies[name])[::-1])

    @cache
    def ends_of(name: str, start: int) -> set[int]:
        return rule(name)({start})

    def atom(pieces: list[str]) -> Matcher:
        piece = pieces.pop()
        if piece == "(":
            inside = choice(pieces)
            pieces.pop()
            return inside
        if piece in bodies:
            return lambda starts: {end for start in starts for end in ends_of(piece, start)}
        literal = json.loads(piece) if piece[0] == '"' else piece
        pattern = re.compile(piece if piece[0] == "[" else re.escape(literal))
        return lambda starts: {found.end() for at in starts if (found := pattern.match(text, at))}

    def repeat(pieces: list[str]) -> Matcher:
        body = atom(pieces)
        if not pieces or pieces[-1][0] not in "?*+{":
            return body
        sign = pieces.pop()
        counts = COUNTS.get(sign, sign[1:-1]).split(",")
        least, most = int(counts[0]), int(counts[-1] or len(text) + 1)

        def match(starts: set[int]) -> set[int]:
            ends = set(starts) if least == 0 else set()
            for count in range(1, most + 1):
                starts = body(starts)
                ends |= starts if count >= least else set()
            return ends

        return match

    def choice(pieces: list[str]) -> Matcher:
        sequences: list[list[Matcher]] = [[]]
        while pieces and pieces[-1] != ")":
            if pieces[-1] == "|":
                pieces.pop()
                sequences.append([])
            sequences[-1].append(repeat(pieces))

        def follow(sequence: list[Matcher], places: set[int]) -> set[int]:
            for item in sequence:
                places = item(places)
            return places

        return lambda starts: {end for one in sequences for end in follow(one, starts)}

    return len(text) in ends_of("root", 0)
