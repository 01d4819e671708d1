// Colours a line. In each pattern, a group's name is the CSS class of what it matches.
"use strict";

const STRING = String.raw`(?<string>"(?:[^"\\]|\\.)*")`;
const NUMBER = String.raw`(?<number>(?<![\w.])(?:0x[\dA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)\b)`;
const SYMBOL = String.raw`(?<symbol>@(?:"[^"]*"|[\w.]+))`;

const SYNTAXES = Object.fromEntries(
  Object.entries({
    toy: [
      "(?<comment>#.*)",
      STRING,
      String.raw`(?<keyword>\b(?:def|var|return|struct|if|else|for|in|while|break|continue)\b|\b(?:host|device|kernel)\b(?=\s+de)|\bimport\b(?=\s*"))`,
      String.raw`(?<symbol>\b[A-Za-z_]\w*(?=\())`,
      NUMBER,
    ],
    tokens: [String.raw`(?<comment>^\w+)`, STRING, NUMBER],
    tree: [
      "(?<comment>// Block)",
      STRING,
      String.raw`(?<keyword>(?<=^\s*)[A-Za-z]+)`,
      "(?<symbol>'[^']*')",
      NUMBER,
    ],
    mlir: [
      "(?<comment>//.*)",
      SYMBOL,
      STRING,
      String.raw`(?<value>%\w+)`,
      String.raw`(?<type>\b(?:tensor|memref|vector)<[^>]*>|![\w.]+|\b(?:f64|i64|i1|index)\b)`,
      String.raw`(?<keyword>\b[a-z]+\.[a-z_.]+|\bmodule\b|\belse\b)`,
      NUMBER,
    ],
    llvm: [
      "(?<comment>;.*)",
      SYMBOL,
      STRING,
      String.raw`(?<value>%[\w.]+)`,
      String.raw`(?<type><\d+ x \w+>|\b(?:double|ptr|void|i\d+)\b)`,
      String.raw`(?<keyword>(?<=^  (?:%\S+ = )?)[a-z]+|^(?:define|declare))`,
      NUMBER,
    ],
    asm: [
      String.raw`(?<comment>//.*|^\s*\.[a-z].*)`,
      String.raw`(?<symbol>^\S.*:$)`,
      String.raw`(?<value>%[\w.]+)`,
      String.raw`(?<keyword>(?<=^\t(?:@\S+\s+)?)[a-z][\w.]*)`,
      NUMBER,
    ],
  }).map(([name, patterns]) => [name, new RegExp(patterns.join("|"), "gs")]),
);

// Cuts `text` into pieces, each with a class or "".
function splitBySyntax(text, syntax) {
  const pieces = [];
  let next = 0;
  for (const match of text.matchAll(SYNTAXES[syntax])) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    pieces.push({ text: text.slice(next, match.index), kind: "" }, { text: match[0], kind });
    next = match.index + match[0].length;
  }
  pieces.push({ text: text.slice(next), kind: "" });
  return pieces.filter((piece) => piece.text !== "");
}
