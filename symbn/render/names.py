"""Users' names in LaTeX's math mode. Whatever they hold stays text."""

import itertools
import re
import unicodedata

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "omega",
    "Gamma",
    "Delta",
    "Theta",
    "Lambda",
    "Xi",
    "Pi",
    "Sigma",
    "Upsilon",
    "Phi",
    "Psi",
    "Omega",
]


def _greek_letter(word: str) -> str:
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")


_MATH = {
    **{_greek_letter(word): f"{{\\{word}}}" for word in _GREEK},
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "<>=+*/|:;,!?()[]"},
    "\\": r"{\backslash}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    " ": r"\ ",
    "-": r"\text{-}",
    '"': "{''}",
    "'": "{'}",
    "`": r"\text{`}",
    "≤": r"{\leq}",
    "≥": r"{\geq}",
    "−": "{-}",
}


def upright(text: str) -> str:
    """The text as typed, with commands that LaTeX, MathJax and KaTeX all know."""
    pieces: list[str] = []
    for plain, run in itertools.groupby(text, lambda character: character not in _MATH):
        word = "".join(run)
        if not plain:
            pieces += map(_MATH.__getitem__, word)
        elif re.fullmatch(r"[0-9.]+", word):
            pieces.append(word)
        else:
            pieces.append(f"\\mathrm{{{word}}}" if re.fullmatch(r"[A-Za-z0-9.]+", word) else f"\\text{{{word}}}")
    return "".join(pieces)


def _letter(word: str) -> str | None:
    if re.fullmatch("[A-Za-z]", word):
        return word
    return f"\\{word}" if word in _GREEK else _MATH[word][1:-1] if word.isalpha() and word in _MATH else None


def symbol(name: str) -> str:
    r"""A letter is italic and may have a subscript. A longer name is upright.

    >>> print(*map(symbol, ["X", "X1", "alpha_12", "medical"]))
    X X_1 \alpha_{12} \mathrm{medical}
    """
    found = re.fullmatch(r"\\?([^\W\d_]+)(?:([0-9]+)|_\{(.+)\}|_([^\W_]+(?:_[^\W_]+)*))?", name)
    letter = found and (found[1] in _GREEK or name[0] != "\\") and _letter(found[1])
    if not found or not letter:
        return upright(name)
    below = found[2] or found[3] or found[4]
    if not below:
        return letter
    indices = ",".join(_letter(part) or upright(part) for part in below.split("_"))
    return f"{letter}_{indices}" if len(indices) == 1 else f"{letter}_{{{indices}}}"


_LETTERS = "ßæœøłÆŒØŁıȷ°±×÷§¶©®£¥€µ‘’“”–—…¡¿"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def within_pdflatex(latex: str) -> str:
    """Name by its code point any character that pdflatex has no glyph for in its basic fonts."""

    def replaced(found: re.Match[str]) -> str:
        base, *marks = list(unicodedata.normalize("NFD", found[0]))
        accented = base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS and ord(found[0]) < 0x180
        return found[0] if found[0] in _LETTERS or accented else f"[U+{ord(found[0]):04X}]"

    return re.sub(r"[^\x00-\x7f]", replaced, latex)
