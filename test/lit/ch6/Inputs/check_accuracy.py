"""Compares the JIT's math functions with NumPy's in extended precision, in this directory."""

import subprocess

import numpy as np

random = np.random.default_rng(1)
special = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 1e308, -745.0, 709.7]
spreads = [random.normal(0, spread, 3000) for spread in (1e-5, 1, 30, 700, 1e9)]
x = np.concatenate([np.array(special * 8), *spreads])
np.save("x.npy", x)

calls = ["exp(x)", "log(x)", "sin(x)", "cos(x)", "tanh(x)", "pow(x, 3)", "pow(10, x)", "pow(x, x)"]
saves = "".join(f'save("{i}.npy", {call});' for i, call in enumerate(calls))
program = f'def main() {{ var x = load("x.npy"); {saves} }}'
subprocess.run("toyc-ch6", input=program, text=True, check=True)

with np.errstate(all="ignore"):
    wide = x.astype(np.longdouble)
    functions = [np.exp(wide), np.log(wide), np.sin(wide), np.cos(wide), np.tanh(wide)]
    for i, exact in enumerate([*functions, wide**3, 10**wide, wide**wide]):
        actual, rounded = np.load(f"{i}.npy"), exact.astype(np.float64)
        is_equal = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
        is_close = abs(actual - exact) <= 4 * np.spacing(abs(rounded))
        assert np.all(is_equal | is_close), calls[i]
