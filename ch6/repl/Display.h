// How the REPL shows a value.
#pragma once

#include "ch6/repl/Session.h"

namespace toy {

/// `<2, 3>`, or `Point {x: <>, y: <2>}`.
std::string describeType(const StoredValue &value);

/// Exactly as `print` would. A struct is its tensors, one after another.
void printInFull(const StoredValue &value);

/// For a person: with its shape, in columns, and without the middle if it is large.
void printSummary(const StoredValue &value, raw_ostream &os);

} // namespace toy
