#!/usr/bin/env bash
# Cuts loop-level IR down for reading: prints the body of each function whose name starts with the
# argument, without its constants.
sed -n "/^  func\.func.* @\"\?$1.*{\$/,/^  }/p" | grep -vE '^  [^ ]|arith\.constant' | cut -c5-
