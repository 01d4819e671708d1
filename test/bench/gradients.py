"""Times gradients beside their own functions, at a size and at ten times it."""

from collections.abc import Callable

from measure import UNDER_TIME, ToyTimes, judge, time_source

# Only a function that may recurse is sure to stay a call.
CALLED = """def step(x, i) {{ if i < 0 {{ return step(x, -i); }} {} }}"""


def make_layers(count: int) -> str:
    layers = "".join(f"h = layer(x[{i}], h);" for i in range(count))
    return f"""def layer(w, h) {{ return h + 0.1 * tanh(h @ (w - 0.5)); }}
      def f(x) {{ var h = random(2, 32, 64); {layers} return mean(h * h); }}"""


def fixed(text: str) -> Callable[[int], str]:
    return lambda _: text


# The function, the shape of its argument for a size, the smaller size, and how often it runs there.
# The function takes ten times as long at ten times the size.
FUNCTIONS: dict[str, tuple[Callable[[int], str], Callable[[int], str], int, int]] = {
    "read": (
        fixed(
            """def f(x) {
          var total = 0;
          for i in range(1, dim(x, 0)) { total += x[i] * x[i - 1]; }
          return total; }"""
        ),
        str,
        100_000,
        1000,
    ),
    "write": (
        fixed(
            """def f(x) {
          for i in range(1, dim(x, 0)) { x[i] = x[i] * x[i - 1] + 0.5; }
          return sum(x); }"""
        ),
        str,
        100_000,
        500,
    ),
    "read, called": (
        fixed(
            CALLED.format("return x[i] * x[i - 1];")
            + """def f(x) {
          var total = 0;
          for i in range(1, dim(x, 0)) { total += step(x, i); }
          return total; }"""
        ),
        str,
        100_000,
        500,
    ),
    "write, called": (
        fixed(
            CALLED.format("x[i] = x[i] * x[i - 1] + 0.5; return x;")
            + """def f(x) {
          for i in range(1, dim(x, 0)) { x = step(x, i); }
          return sum(x); }"""
        ),
        str,
        100_000,
        500,
    ),
    "while": (
        lambda turns: f"""def f(x) {{
          var y = 0;
          while y < {turns} {{ y += 0.5 + x[0] * y / (y + 1); }}
          return y; }}""",
        lambda _: "1",
        100_000,
        200,
    ),
    "recursion": (
        fixed(
            """def part(x, lo, hi) {
          if hi - lo == 1 { return x[lo] * x[lo]; }
          var mid = floor((lo + hi) / 2);
          return sqrt(part(x, lo, mid) * part(x, mid, hi) + 1); }
        def f(x) { return part(x, 0, dim(x, 0)); }"""
        ),
        str,
        100_000,
        100,
    ),
    "triangle": (
        fixed(
            """def f(a) {
          var y = ones(dim(a, 0));
          for i in range(dim(a, 0)) { y[i] = (1 - a[i, :i] @ y[:i] / dim(a, 0)) / (1 + a[i, i]); }
          return sum(y); }"""
        ),
        lambda elements: ", ".join([str(round(elements**0.5))] * 2),
        250_000,
        2000,
    ),
    "determinant": (
        fixed(
            """def f(a) {
          var total = 0;
          for i in range(dim(a, 0)) {
            a[i, i] += dim(a, 0);
            for j in range(i) { a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]; }
            a[i, i:] -= a[i, :i] @ a[:i, i:];
            total += log(a[i, i]);
          }
          return total; }"""
        ),
        lambda steps: ", ".join([str(round(steps ** (1 / 3)))] * 2),
        140**3,
        200,
    ),
    "layers": (make_layers, lambda count: f"{count}, 64, 64", 100, 100),
}
MOST_COST = 5
MIB = 1 << 20


def measure(toyc: str, function: str, shape: str, steps: int, runs: int) -> list[ToyTimes]:
    """The function, and then its gradient. Each step needs the one before."""
    corner = ", ".join("0" for _ in shape.split(","))
    calls = [
        "var change = f(x);",
        f"var value, g = value_and_grad(f)(x); var change = value + g[{corner}];",
    ]
    sources = [
        f"""{function}
        def main() {{
          var x = random(1, {shape});
          for k in range({steps}) {{ {call} x[{corner}] += 1e-30 * change; }}
          print(x[{corner}] < 1);
        }}"""
        for call in calls
    ]
    tries = ([time_source([*UNDER_TIME, toyc], text, 1) for _ in range(runs)] for text in sources)
    return [min(times, key=lambda run: run.run) for times in tries]


def time_gradients(toyc: str, runs: int) -> None:
    print(f"\n{'':<14}{'ms a call':>16}{'':>16}   at ten times the size")
    print(f"{'':<14}" + f"{'f':>8}{'grad':>8}{'cost':>6}{'MiB':>5}{'comp.':>6} " * 2)
    for name, (make, get_shape, size, steps) in FUNCTIONS.items():
        line, costs = f"{name:<14}", []
        for scale in (1, 10):
            count = steps // scale
            plain, gradient = measure(
                toyc, make(size * scale), get_shape(size * scale), count, runs
            )
            costs.append(gradient.run / plain.run)
            line += f"{plain.run / count:>8.2f}{gradient.run / count:>8.2f}{costs[-1]:>6.1f}"
            line += f"{gradient.peak / MIB:>5.0f}{gradient.compile:>6.0f} "
        print(f"{line} {MOST_COST}x: {judge(max(costs) <= MOST_COST)}", flush=True)
