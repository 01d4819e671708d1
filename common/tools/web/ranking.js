// An expression may have hundreds of lines in a stage, and a pane shows five. This ranks them, so
// that the division comes before the loads, the loop and the allocation that serve it.
"use strict";

// What the later stages call a Toy operation, where its own name is not part of theirs.
const LATER_NAMES = [
  [/^(lt|le|gt|ge|eq|ne|truth|not)$/, "cmp|comi|setp"],
  [/^arg(max|min)$/, "cmp|comi|setp|max|min"],
  [/^(sum|mean|cumsum)$/, "add"],
  [/^matmul$/, "mul|fma"],
  [/^sub$/, "sub|add"], // LLVM adds the negative of a constant.
  [/^maximum$/, "max"],
  [/^minimum$/, "min"],
  [/^neg$/, "neg|xor"],
  [/^abs$/, "abs|andp"],
  [/^floor$/, "floor|round|rndscale"],
  [/^where$/, "select|blend|selp"],
  [/^generic_call$/, "call|invoke"],
  [/^(for|while|if)$/, String.raw`scf\.|^br|^j`],
];

const ARITHMETIC = new RegExp(
  [
    String.raw`^arith\.\w+f$|^math\.|^vector\.fma`,
    String.raw`^f(add|sub|mul|div|rem|neg|cmp)$|@llvm\.\w+\.(v\d+)?f(32|64)`,
    String.raw`^v?(add|sub|mul|div|sqrt|max|min|fn?m|cmp|u?comi|round|rndscale)\w*[sp][sd]$`,
    String.raw`^(add|sub|mul|div|rcp|sqrt|max|min|fma|setp)\..*f(32|64)$`,
  ].join("|"),
);
const DATA_MOVEMENT = /(load|store)$|^v?mov\w*[sp][sd]$|^(ld|st)\.(global|shared)/;
const ALLOCATION = /alloc|free/;
const ON_VECTORS = /vector<|<\d+ x |^\s*\w+p[sd]\s/;

// The name of a line's instruction, with that of the function that it calls.
function getMnemonic(line) {
  const [, name = "", rest] = textOf(line).match(/^\s*(?:%.*? = |@\S+\s+)?([\w.]+)?(.*)/s);
  return /^(func\.call|call|invoke|tail)/.test(name) ? `${name} ${rest.split("(")[0]}` : name;
}

// The Toy operations that the front end made for what is lit, such as "div".
function getToyOperations(light) {
  const lines = stages.find((stage) => stage.syntax === "mlir")?.lines ?? [];
  const names = lines
    .filter((line) => getLineLevel(line, light.levels) === OWN)
    .map((line) => getMnemonic(line).match(/^toy\.(?!check_|keep_dims|yield)(\w+)/)?.[1]);
  return [...new Set(names)].filter(Boolean);
}

// Gives a function from a line to a number. The higher, the more it is the operation itself.
function makeRanker(light) {
  const names = getToyOperations(light).flatMap((name) => [
    String.raw`^toy\.${name}$`,
    LATER_NAMES.find(([toyName]) => toyName.test(name))?.[1] ?? name,
  ]);
  const ownName = new RegExp(names.join("|") || "(?!)");
  return (line) => {
    const mnemonic = getMnemonic(line);
    if (ALLOCATION.test(mnemonic)) return -1;
    return (
      8 * ownName.test(mnemonic) +
      4 * ARITHMETIC.test(mnemonic) +
      2 * DATA_MOVEMENT.test(mnemonic) +
      ON_VECTORS.test(textOf(line))
    );
  };
}
