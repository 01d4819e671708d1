"""What goes into a call and what comes out of it."""

import collections
import contextlib
import copy
import ctypes
import gc
import io
import tracemalloc
import types
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import toyc
from toyc import _library as c

m = toyc.compile(
    """
import "std.toy";
struct Layer { var w; var b; }
struct Net { Layer layer; var scale; }
struct Guard { var id; def ~Guard() { print(self.id); } }

def twice(x) { return x * 2; }
def same(x) { return x; }
def both(x) { return {x, x}; }
def minus(self, kind) { return self - kind; }
def pick(x, i) { return x[i]; }
def set(x, i) { x[i] = 9; return x; }
def ramp(n, by) { return range(n) * by; }
def total(x, axis) { return sum(x, axis); }
def head(x, n) { return {x[:n[0]], n}; }
def halve(x) { if (dim(x, 0) == 1) { return x; } return halve(x[::2]); }
def apply(Net net, x) { return (net.layer.w @ x + net.layer.b) * net.scale; }
def loss(Net net, x) { return sum(apply(net, x)); }
def slope(Net net, x) { return value_and_grad(loss)(net, x); }
def say(x) { print("x is", x); printf("%c", 195); printf("%c%c", 169, 255); }
def guard() { Guard g = {1}; return g; }
def guarded(Guard g) { return g.id; }
device def remote(x) { return x; }
"""
)
NET = {"scale": 2, "layer": {"w": np.eye(2), "b": [1, 1]}}


class Tensors(unittest.TestCase):
    def check(self, found, expected, dtype):
        assert_array_equal(found, expected)
        self.assertEqual((found.dtype, found.shape), (dtype, np.shape(expected)))

    def test_any_real_array_is_taken(self):
        x = np.arange(6.0).reshape(2, 3)
        unaligned = np.frombuffer(b" " + x.tobytes(), offset=1)
        for given in [x, x.T, x[:, ::-2], x[:0], x.tolist(), x > 2, unaligned, x.astype(">f8")]:
            self.check(m.twice(given), np.asarray(given) * 2, np.float64)
        for given in [x.astype(np.int8), x.astype(np.longdouble), np.broadcast_to(x, (2, 2, 3))]:
            self.check(m.twice(given), given * 2, np.float64)
        for given in [x.astype("f4"), x.astype("f4").T, x.astype(">f4"), x.astype("f2")]:
            self.check(m.twice(given), given * 2, np.float32)

    def test_other_values_are_refused(self):
        for given in [1j, np.ones(2, complex), "1", None, {"a": 1}, [1, None]]:
            with self.assertRaisesRegex(TypeError, "'x' takes real numbers"):
                m.twice(given)
        with self.assertRaisesRegex(ValueError, "'x' is not a tensor"):
            m.twice([[1], [2, 3]])
        with self.assertRaisesRegex(toyc.CompileError, "limit of rank 8"):
            m.twice(np.ones([1] * 9))

    def test_a_scalar_comes_back_as_numpy_s(self):
        for given, kind in [
            (3, np.float64),
            (np.array(3), np.float64),
            (np.float32(3), np.float32),
        ]:
            self.assertEqual((m.same(given), type(m.same(given))), (3, kind))

    def test_an_argument_is_neither_changed_nor_copied(self):
        x = np.ones(1_000_000)
        x.flags.writeable = False
        m.set(x, 1)
        tracemalloc.start()
        y = m.set(x, 1)
        self.assertLess(tracemalloc.get_traced_memory()[1], 100_000)
        tracemalloc.stop()
        self.assertEqual((x[1], y[1]), (1, 9))

    def test_results_stand_alone(self):
        x = np.ones(3)
        other = toyc.compile("def table() { return [1, 2]; }")
        arrays = [x, m.same(x), *m.both(x), other.table(), other.table()]
        del other
        gc.collect()
        for i, array in enumerate(arrays):
            array[0] = i
        self.assertEqual([array[0] for array in arrays], list(range(6)))

    def test_a_view_keeps_its_buffer(self):
        view = m.twice(np.ones(4))[1:]
        m.twice(np.zeros(4))
        assert_array_equal(view, [2, 2, 2])

    def test_copies_free_nothing_twice(self):
        result = copy.deepcopy(m).twice([1])
        self.assertEqual(bytes(copy.copy(result.base)), np.float64(2).tobytes())

    def test_sizes_may_be_found_by_the_run(self):
        for n in [0, 2]:
            part, size = m.head(np.arange(6.0).reshape(3, 2), [n])
            self.check(part, np.arange(2 * n).reshape(n, 2), np.float64)
            assert_array_equal(size, [n])

    def test_a_function_may_call_itself_with_another_shape(self):
        assert_array_equal(m.halve(np.arange(1.0, 9)), [1])


class Arguments(unittest.TestCase):
    def test_by_position_or_name(self):
        self.assertEqual([m.minus(5, 1), m.minus(5, kind=1), m.minus(kind=1, self=5)], [4] * 3)

    def test_wrong_counts_and_names(self):
        for args, kwargs in [([], {}), ([1, 2, 3], {}), ([1], {"self": 1}), ([1, 2], {"j": 1})]:
            with self.assertRaisesRegex(TypeError, r"minus\(self, kind\) cannot take"):
                m.minus(*args, **kwargs)

    def test_a_number_is_compiled_in_only_where_it_decides_a_shape(self):
        self.assertEqual(m.ramp.emit("mlir", 3, 5), m.ramp.emit("mlir", 3, 7))
        self.assertNotEqual(m.ramp.emit("mlir", 3, 5), m.ramp.emit("mlir", 4, 5))
        for n, by in [(3, 5), (3, 7), (np.int64(4), 0.5), (np.array(2), 1)]:
            assert_array_equal(m.ramp(n, by), np.arange(n) * by)
        assert_array_equal(m.total(np.ones((2, 3)), 1), [3, 3])

    def test_structs(self):
        swapped = collections.namedtuple("swapped", "b w")([1, 1], np.eye(2))
        for net in [NET, ((np.eye(2), [1, 1]), 2), (swapped, 2)]:
            assert_array_equal(m.apply(net, [1, 2]), [4, 6])
        value, slope = m.slope(NET, [1, 2])
        self.assertEqual((value, list(slope), slope["scale"]), (10, ["layer", "scale"], 5))
        assert_array_equal(slope["layer"]["w"], [[2, 4], [2, 4]])

    def test_wrong_structs(self):
        for layer in [{"w": 1}, {"w": 1, "b": 1, "c": 1}, (1,), [1, 1], np.ones(2)]:
            with self.assertRaisesRegex(TypeError, "'net.layer' is a struct.* w, b"):
                m.apply((layer, 2), 1)

    def test_owned_structs_do_not_cross(self):
        for call in [m.guard, lambda: m.guarded((1,))]:
            with self.assertRaisesRegex(toyc.CompileError, "'Guard' is owned, so it cannot cross"):
                call()


class Programs(unittest.TestCase):
    def test_only_host_functions_are_attributes(self):
        self.assertFalse(hasattr(m, "remote"))
        assert_array_equal(m.sort([2, 1]), [1, 2])

    def test_errors_have_their_carets(self):
        with self.assertRaises(toyc.CompileError) as caught:
            toyc.compile("def f() { return y; }")
        self.assertEqual(
            str(caught.exception).splitlines(),
            ["<source>:1:18: error: unknown variable 'y'", "def f() { return y; }", " " * 17 + "^"],
        )
        with self.assertRaisesRegex(toyc.CompileError, "<2>.*<3>"):
            m.minus([1, 2], [1, 2, 3])
        with self.assertRaisesRegex(toyc.RunError, r"index 5 is out of range.*\n.*\n *\^$"):
            m.pick([1, 2], 5)
        self.assertEqual(m.pick([1, 2], 1), 2)

    def test_a_file_is_read_once(self):
        Path("caf\xe9").mkdir()
        part, whole = Path("caf\xe9/part.toy"), Path("caf\xe9/whole.toy")
        part.write_text("var width = 3;")
        whole.write_bytes(b'\xef\xbb\xbfimport "part.toy";\r\ndef f() { return ones(width); }')
        loaded = toyc.load(whole)
        part.unlink()
        self.assertEqual(len(loaded.f()), 3)
        self.assertIn("var width", loaded.f.explore().html)
        with self.assertRaisesRegex(toyc.CompileError, "cannot read 'caf\xe9/part.toy'"):
            toyc.load(part)

    def test_wrong_options(self):
        for options in [{"target": "tpu"}, {"threads": 0}, {"threads": 10**6}]:
            with self.assertRaisesRegex(ValueError, next(iter(options))):
                toyc.compile("", **options)

    def test_prints_and_warnings_go_to_python_s_streams(self):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.assertIsNone(m.say(1))
        self.assertEqual(output.getvalue(), "x is 1.000000 \n\xe9\\xff")
        with contextlib.redirect_stderr(io.StringIO()) as output:
            toyc.compile("def f(x) { x + 1; }")
        self.assertIn("<source>:1:14: warning:", output.getvalue())

    def test_every_kind_of_text(self):
        x = np.ones(100_000, np.float32)
        for kind, mark in dict(
            tokens="twice", ast="twice", mlir="tensor<100000xf32>", dot="digraph", loops="scf.",
            llvm="fsub", asm="ret", ptx=".entry",
        ).items():  # fmt: skip
            self.assertIn(mark, m.minus.emit(kind, x, x), kind)
        for kind in ["jit", "exe", ""]:
            self.assertRaisesRegex(toyc.CompileError, "gives no text", m.twice.emit, kind, x)
        self.assertRaisesRegex(toyc.CompileError, "-emit=lvm", m.twice.emit, "lvm", x)

    def test_entries_on_a_gpu_take_turns_and_see_changed_arguments(self):
        gpu = toyc.compile(
            "def f(x) { return x + 1; } def g(x) { return sum(x); }", target="gpu-sim"
        )
        x = np.zeros(40_000)
        for step in range(3):
            x[:] = step
            assert_array_equal(gpu.f(x), x + 1)
            self.assertEqual(gpu.g(x), x.sum())

    def test_arguments_on_a_gpu_may_start_at_one_address(self):
        gpu = toyc.compile("def f(a, b) { return {a * 2, b * 2}; }", target="gpu-sim")
        whole = np.arange(100_000.0)
        for a, b in [(whole[:50_000], whole), (whole, whole[:50_000])]:
            for result, given in zip(gpu.f(a, b), (a, b)):
                assert_array_equal(result, given * 2)

    def test_a_call_on_a_gpu_cannot_start_inside_another(self):
        gpu = toyc.compile("def f() { print(1); }", target="gpu-sim")
        with contextlib.redirect_stdout(types.SimpleNamespace(write=lambda _: gpu.f())):
            self.assertRaisesRegex(toyc.RunError, "on the GPU under way already", gpu.f)


class CInterface(unittest.TestCase):
    """Mistakes that the package never makes."""

    program = m.twice._program.handle

    def test_wrong_requests(self):
        scalar, static = c.Type(), c.Type(constant=ctypes.pointer(ctypes.c_double(1)))
        for function, arguments, message in [
            (b"remote", [scalar], "there is no host function 'remote'"),
            (b"twice", [], "'twice' takes 1 tensor, not 0"),
            (b"twice", [c.Type(element=2)], "an argument's type is not valid"),
            (b"apply", [static] * 4, "a field of a struct cannot be static"),
        ]:
            request = c.Request(function, (c.Type * len(arguments))(*arguments), len(arguments))
            with self.assertRaisesRegex(toyc.CompileError, message):
                c.ask(c.compile, self.program, request, c.Handle())

    def test_a_page_does_not_go_to_standard_output(self):
        with self.assertRaisesRegex(toyc.CompileError, "the page needs the name of a file"):
            c.ask(c.explore, self.program, c.Request(b"guard"), b"-")


unittest.main()
