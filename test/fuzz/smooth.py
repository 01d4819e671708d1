#!/usr/bin/env python3
"""Writes the program of a seed that checks its own gradients against central differences.

It does so for a random function, or for a slope of that function's gradient. A check that fails
prints WRONG. Near a jump, or in chaos, the differences change with the step, and prove nothing.
"""

import random
import re
import sys

PRELUDE = """\
struct Inner { var v; var s; }
struct Point { var m; Inner inner; var spare; }
def opaque(n) { if n > 1e9 { return opaque(n - 1); } return n; }
def loose(v) { var d<?> = v; return d; }
def halves(v, lo, hi) {
  if hi - lo <= 1 { return sum(sin(v[lo:hi])); }
  var mid = floor((lo + hi) / 2);
  return tanh(halves(v, lo, mid)) * cos(halves(v, mid, hi)) + v[lo];
}
def sweep(v, s, i) {
  if i < 0 { return v; }
  v[i] = sin(v[i] * s + v[i - 1]);
  return sweep(v, s * 0.9, i - 1);
}"""

CHECK = """\
def check(Point p, Point way) {{
  var value, g = value_and_grad({f})(p);
  var near = zeros(5);
  for k in range(5) {{ near[k] = {f}(p + [-3e-6, -1e-6, 0, 1e-6, 3e-6][k] * way); }}
  var wide = (near[4] - near[0]) / 6e-6;
  var narrow = (near[3] - near[1]) / 2e-6;
  var scale = 1 + abs(value) + abs(narrow);
  var doubt = abs(wide - narrow);
  var miss = abs(sum(g * way) - narrow) + abs(value - near[2]);
  if doubt < 1e-4 * scale && !(miss < 1e-6 * scale + 10 * doubt) {{
    print("{f} is WRONG:", sum(g * way), narrow);
  }}
}}"""

# In a form, S is a scalar, V a vector of length N, M a square matrix, D a vector of any length,
# I an index, and X whatever the form itself gives. Each is drawn anew where it stands, but J is
# the same index all through a form.
# No jump lies at 0, where a sum that cancels would fall on either side by rounding alone.
ELEMENTWISE = """\
(X + X) | (X - X) | X * X | -X | (X / (2 + sin(X))) | sin(X) | cos(X) | tanh(X) | (X * S) | (S - X)
exp(sin(X)) | log(2 + cos(X)) | sqrt(1 + pow(X, 2)) | pow(1.5 + sin(X), cos(X)) | abs(X)
maximum(X, X) | minimum(X, 0.3) | where(X > 0.1, X, X) | ((X + 0.37) % (2 + sin(X)))
pow(sin(X), 3) | f64(X) | (floor(X + 0.37) + X) | (stop_gradient(X > 0.03) * X)"""
FORMS = {
    "S": """\
sum(V) | mean(M) | max(V) | min(M) | V[I] | M[I, I] | (V @ V) | sum(D) | (mean(concat(D, [S])))
max(concat([S], D)) | take(V, I) | V[argmax(V)] | halves(V, 0, I + 1) | sum(M[:I, J:] @ M[0, J:])
sum(M[:I] @ M[:, I:]) | sum(sin([M, M] @ V)) | sum(sin(V @ [M, M])) | sum(sin([M, M] @ M))
sum(sin(M @ [M, M])) | sum(sin([M, M][:, None] @ [M, M])) | sum(sin(V[:I, None] * D))
sum(sin(max(M[:, :I + 1], axis=1, keepdims=1) - M)) | sum(sin(reshape(M[I:], -1)))
sum(sin(transpose([M, M], 1, 2, 0)) * [1, 2]) | sum(sin(take(M, [[0, -1], [0, 0]], 1)))""",
    "V": """\
M[I] | M[:, I] | V[::-1] | (M @ V) | (V @ M) | sum(M, 0) | mean(M, 1) | max(M, -1) | min(M, 0)
cumsum(V, 0) | concat(V[1:], [S]) | take(V, range(N) * 2 % N) | (S + zeros(N)) | sweep(V, S, I)
concat(V, V)[J : J + N] | (concat(V[I:], V)[:N] + zeros(N)) | reshape_like(V[None], V)""",
    "M": """\
transpose(M) | (M @ M / N) | (V[:, None] * V) | (M + V) | cumsum(M, 1) | M[::-1, ::-1]
(M - mean(M, axis=1, keepdims=1)) | reshape(transpose(M)[None], N, N) | concat(M[1:], V[None])""",
    "D": """\
V[:I] | V[I::2] | M[I, I:] | concat(D, V[I:]) | cumsum(D, 0) | sin(D) | (D * S) | D[::-1]""",
}
VARIABLES = {"S": ["s", "t", "q.s"], "V": ["v", "w", "q.v"], "M": ["m"], "D": ["d"]}
UPDATES = """\
v[I] = S; | v[I] += S; | w[I] *= sin(S); | q.v[I] -= S; | m[I] = V; | m[:, I] += V; | m[I, I] = S;
v[1:] = sin(v[:-1]) * w[1:]; | w[::-1] += w; | m[I:, :I] = S; | m[:I] -= V; | v[::2] *= cos(S);
v = tanh(V); | w = v; | v, w = {w, v}; | s = sin(S); | t += sin(S); | m = sin(M);
d = loose(sin(D));
q = {tanh(V), sin(S)}; | q = sin(q * S); | q.s = s; | v, q.v = {q.v, v}; | total += sin(S);
d = concat(d, [sin(S)]); | d[:] += sin(S); | w, s = help(v, q, I); | v, t = help(v, {v, t}, I);
m[I, I] += m[I, :J] @ sin(m[:J, I]); | w[I] = sin(w[:J] @ v[:J]); | m[I] = tanh(v @ m[:, :]);
total += sum(where(v > 0.01, sqrt(v) + log(v), 0)); | total += sum(concat(sqrt(w - 99), v)[N:]);"""


def split(forms: str) -> list[str]:
    return forms.replace("\n", " | ").split(" | ")


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.size = self.random.choice([1, 2, 3, 3, 4, 4, 5, 9])
        self.counters: list[str] = []  # Of the loops around here; each is an index.
        self.names = 0
        self.may_call = False

    def index(self) -> str:
        number = self.random.randrange(self.size)
        return self.random.choice([f"{number}", f"opaque({number})", *self.counters * 2])

    def fill(self, form: str, kind: str, depth: int) -> str:
        fixed = {"J": self.index(), "N": str(self.size), "X": kind}

        def expand(match: re.Match[str]) -> str:
            letter = fixed.get(match[0], match[0])
            if letter in VARIABLES:
                return self.expression(letter, depth - 1)
            return self.index() if letter == "I" else letter

        return re.sub(r"\b[A-Z]\b", expand, form)

    def expression(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.25:
            return self.random.choice(VARIABLES[kind])
        is_elementwise = kind != "D" and self.random.random() < 0.45
        form = self.random.choice(split(ELEMENTWISE if is_elementwise else FORMS[kind]))
        return f"({self.fill(form, kind, depth)})"

    def condition(self) -> str:
        return self.random.choice(
            [f"{self.expression('S', 1)} > 0.23", f"{self.index()} % 2", "s < 0.4 && t > -0.1"]
        )

    def loop(self, depth: int) -> list[str]:
        self.names += 1
        name, n = f"i{self.names}", self.size
        head = self.random.choice(
            [
                f"for {name} in range({min(n, 4)}) {{",
                f"for {name} in range({self.index()}, {n}) {{",
                f"for {name} in range({n - 1}, -1, -2) {{",
                f"var {name} = -1; while {name} < {n - 1} && s < 0.93 {{ {name} += 1;",
            ]
        )
        self.counters.append(name)
        body = self.block(depth - 1)
        self.counters.pop()
        return [head, *body, "}"]

    def statement(self, depth: int) -> list[str]:
        chance = self.random.random()
        if depth > 0 and chance < 0.25:
            return self.loop(depth)
        if depth > 0 and chance < 0.4:
            first, second = self.block(depth - 1), self.block(depth - 1)
            return [f"if {self.condition()} {{", *first, "} else {", *second, "}"]
        if chance > 0.92:
            result = "{w, total + s}" if not self.may_call else "total + s * sum(v)"
            jumps = [f"return {result};", *["break;", "continue;"] * len(self.counters)]
            return [f"if {self.condition()} {{ {self.random.choice(jumps)} }}"]
        forms = [form for form in split(UPDATES) if self.may_call or "help" not in form]
        return [self.fill(self.random.choice(forms + forms[-7:-2] * 3), "S", 3)]

    def block(self, depth: int, most: int = 3) -> list[str]:
        return [line for _ in range(self.random.randint(1, most)) for line in self.statement(depth)]

    def point(self) -> str:
        n, seeds = self.size, [self.random.randrange(999) for _ in range(3)]
        inner = f"{{random({seeds[1]}, {n}) - 0.5, random({seeds[2]}) - 0.5}}"
        return f"{{random({seeds[0]}, {n}, {n}) - 0.5, {inner}, [1, 2]}}"


def generate_smooth(seed: int) -> str:
    p = Program(seed)
    is_second = p.random.random() < 0.3
    locals_ = "var w = cos(v); var s = sin(q.s); var t = 0.5; var d<?> = v; var total = 0;"
    helper = [
        "def help(v, Inner q, k) {",
        # A function that may recurse is not inlined.
        *["if k > 99 { return help(v, q, k - 1); }"] * (p.random.random() < 0.7),
        f"var m = v[:, None] - q.v; {locals_} t = v[k];",
        *p.block(1),
        "return {sin(v + w), sin(total + s + t + sum(d) + sum(m) + sum(q))};",
        "}",
    ]
    p.may_call = True
    function = [
        "def f(Point p) {",
        f"var m = p.m; var q = p.inner; var v = sin(q.v); {locals_}",
        *(p.block(2, 3) if is_second else p.block(3, 4)),
        "return total + s * t + v @ cos(w) + sum(sin(m)) + sum(sin(d)) + sum(sin(q));",
        "}",
        f"def slope(Point p) {{ return sum(grad(f)(p) * {p.point()}); }}",
    ]
    name = "slope" if is_second else "f"
    main = f'def main() {{ check({p.point()}, {p.point()}); print("done"); }}'
    return "\n".join([PRELUDE, *helper, *function, CHECK.format(f=name), main, ""])


if __name__ == "__main__":
    print(generate_smooth(int(sys.argv[1])), end="")
