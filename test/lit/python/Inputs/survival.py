"""After each of these, nothing has leaked and the next call works."""

import contextlib
import io
import os
import resource
import signal
import subprocess
import sys
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import toyc

SOURCE = """
def twice(x) { return x * 2; }
def square(x) { return x @ x; }
def work(x) { return sum(exp(x) * x); }
def huge(n) { var a = ones(n[0]); a[0] = 2; return a; }
def deep(n) { if (n == 0) { return 0; } return deep(n - 1) + 1; }
def fail(x, i) { var y = cumsum(x, 0); return y[i]; }
def spin(x) { var y = cumsum(x, 0); while (y[0] > 0) { y[1] += 1; } return y; }
def count(n) { var s = 0; for i in range(n) { s += sqrt(i); } return s; }
def branch(n) { if (n < 2) { return n; } return branch(n - 1) + branch(n - 2); }
def sparse(n) {
  var x = zeros(9);
  for i in range(n) { x[0] += sqrt(i); if (i < 9) { for j in range(3) { x[i] += j; } } }
  return x;
}
def chat(n, mark) { for i in range(n) { printf("%d\\n", mark); } }
kernel def stuck(x) { var i = thread(0); while (i == 4000) { i = i * x; } return i; }
def launch(x) { return stuck[4096](x); }
kernel def shout(x) { printf("%d\\n", thread(0)); return x; }
def crowd() { return shout[4096](1); }
"""
m = toyc.compile(SOURCE, threads=2)
LARGE = np.ones(4_000_000)  # 32 MB


def measure_memory():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


@contextlib.contextmanager
def send_soon(number):
    timer = threading.Timer(0.1, os.kill, [os.getpid(), number])
    timer.start()
    yield
    timer.join()


def run_python(code, **options):
    start = f"import numpy as np, toyc; m = toyc.compile({SOURCE!r}, threads=2)\n"
    return subprocess.run(
        [sys.executable, "-c", start + code], capture_output=True, text=True, **options
    )


class Survival(unittest.TestCase):
    def setUp(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def tearDown(self):
        self.assertEqual(m.twice(4), 8)

    def check_memory_is_flat(self, step, count, slack):
        for _ in range(2):
            step()
        before = measure_memory()
        for _ in range(count):
            step()
        self.assertLess(measure_memory() - before, slack)

    def test_many_calls(self):
        x = np.ones(10)
        self.check_memory_is_flat(lambda: m.twice(x), 100_000, 1 << 20)

    def test_many_programs(self):
        self.check_memory_is_flat(lambda: toyc.compile(SOURCE).twice([1]), 100, 4 << 20)

    def test_a_large_result_is_given_back(self):
        before = measure_memory()
        result = m.huge([50_000_000])
        self.assertGreater(measure_memory() - before, 300 << 20)
        del result
        self.assertLess(measure_memory() - before, 100 << 20)

    def test_errors(self):
        def fail():
            self.assertRaises(toyc.RunError, m.fail, LARGE, 1e9)

        self.check_memory_is_flat(fail, 5, LARGE.nbytes)

    def test_out_of_memory(self):
        self.assertRaisesRegex(toyc.RunError, "out of memory", m.huge, [1e13])

    def test_deep_recursion_on_a_small_stack(self):
        self.addCleanup(threading.stack_size, threading.stack_size(128 << 10))
        nested = "def f(x) { return " + "-(" * 90 + "x" + ")" * 90 + "; }"
        with ThreadPoolExecutor(1) as pool:
            self.assertEqual(pool.submit(m.deep, 9_990).result(), 9_990)
            self.assertRegex(str(pool.submit(m.deep, -1).exception()), "10,000")
            self.assertEqual(pool.submit(lambda: toyc.compile(nested).f(1)).result(), 1)

    def interrupt(self, function, argument):
        with send_soon(signal.SIGINT), self.assertRaises(KeyboardInterrupt):
            function(argument)

    def test_ctrl_c(self):
        for function, endless in [(m.count, 1e15), (m.sparse, 1e15), (m.branch, 99), (m.launch, 1)]:
            function(0)
            self.interrupt(function, endless)
        m.spin(-LARGE)
        self.check_memory_is_flat(lambda: self.interrupt(m.spin, LARGE), 3, LARGE.nbytes)

    def test_ctrl_c_leaves_other_threads_running(self):
        m.count(0)
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(m.count, 3e8)
            self.interrupt(m.count, 1e15)
            self.assertAlmostEqual(other.result() / 3e8**1.5, 2 / 3)

    def test_a_handler_may_call_toy_and_let_the_call_go_on(self):
        seen = []

        def handle(*_):
            seen.append(m.work(LARGE))
            if len(seen) == 3:
                raise TimeoutError
            signal.setitimer(signal.ITIMER_REAL, 0.05)

        m.launch(0)
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        self.assertRaises(TimeoutError, m.launch, 1)
        self.assertEqual(seen, [m.work(LARGE)] * 3)

    def test_a_closed_output_stops_the_call(self):
        closed = io.StringIO()
        closed.close()
        with contextlib.redirect_stdout(closed):
            self.assertRaises(ValueError, m.chat, 1e15, 1)

    def test_no_print_of_a_parallel_loop_is_lost(self):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            m.crowd()
        self.assertEqual(sorted(map(int, output.getvalue().split())), list(range(4096)))

    def test_four_threads(self):
        def use(mark):
            for size in [1, 100_000 + mark, 1_000_000] * 5:
                x = np.full(size, mark / 4)
                np.testing.assert_allclose(m.work(x), (np.exp(x) * x).sum())
                self.assertRaises(toyc.RunError, m.fail, x, size)
            m.chat(100, mark)

        with contextlib.redirect_stdout(io.StringIO()) as output, ThreadPoolExecutor(4) as pool:
            list(pool.map(use, range(4)))
        self.assertEqual(sorted(output.getvalue().split()), sorted("0123" * 100))

    def test_fork_while_another_thread_computes_and_compiles(self):
        expected, is_over = m.work(LARGE), threading.Event()

        def keep_busy():
            while not is_over.is_set():
                toyc.compile(SOURCE, threads=2).work(LARGE)

        def fork():
            if os.fork() == 0:
                signal.alarm(100)
                try:
                    self.interrupt(m.count, 1e15)
                    os._exit(int(m.work(LARGE) != expected or m.twice([[[1]]]).sum() != 2))
                finally:
                    os._exit(2)
            return os.wait()[1]

        m.count(0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        with ThreadPoolExecutor(1) as pool, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            busy = pool.submit(keep_busy)
            statuses = [fork() for _ in range(8)]
            is_over.set()
            busy.result()
        self.assertEqual(statuses, [0] * 8)

    def test_exit_during_a_call(self):
        ended = run_python(
            "import threading, time; kept = m.twice([1]); m.launch(0)\n"
            "threading.Thread(target=m.launch, args=[1], daemon=True).start(); time.sleep(0.1)"
        )
        self.assertEqual((ended.returncode, ended.stderr), (0, ""))

    def test_tiles_fit_the_workers_stacks(self):
        ended = run_python(
            "print(m.square(np.ones((1000, 1000))).min())",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (200 << 10, 200 << 10)),
        )
        self.assertEqual(ended.stdout, "1000.0\n")

    def test_little_address_space(self):
        ended = run_python(
            "import resource; resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))\n"
            "try: m.huge([1e9])\n"
            "except toyc.RunError as error: print(error, m.twice(4))"
        )
        self.assertRegex(ended.stdout, "(?s)out of memory.* 8.0")


unittest.main()
