"""Prints a function of 40 owned variables, each followed by the statement that is given."""

import sys

print("struct G { var id; def ~G() { print(self.id); } } struct H { G g; }")
print("def f(x) {")
for i in range(40):
    print(f"H h{i} = {{{{{i}}}}};", sys.argv[1].replace("N", str(i)))
print("return -1; }")
print("def main() { for x in range(42) { print(f(x)); } }")
