// Picks the elements that a summary shows, and lays them out.
#include "ch6/repl/Session.h"
#include "common/runtime/Limits.h"
#include "common/runtime/Print.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cmath>

namespace toy {

std::string describeType(const StoredValue &value) {
  if (!value.isStruct())
    return formatShape(value.shape, value.type);
  SmallVector<std::string> fields;
  for (const StoredValue &field : value.fields)
    fields.push_back((field.name.empty() ? "" : field.name.str() + ": ") + describeType(field));
  return (value.structName.empty() ? "{" : value.structName.str() + " {") +
         llvm::join(fields, ", ") + "}";
}

void printInFull(const StoredValue &value) {
  if (value.isStruct()) {
    llvm::for_each(value.fields, printInFull);
    return;
  }
  runtime::ElementVector elements(countElements(value.shape));
  for (auto [i, element] : llvm::enumerate(elements))
    element = value.getElement(int64_t(i));
  runtime::printTensor(elements.data(), value.shape);
  runtime::endPrint();
}

namespace {

constexpr StringLiteral Gap = "...";

std::string formatElement(double element) {
  std::string text;
  runtime::appendElement(text, element);
  return text;
}

/// The text of the elements that are shown, a row of the last axis at a time.
class Table {
public:
  explicit Table(const StoredValue &tensor)
      : tensor(tensor), isLarge(countElements(tensor.shape) > MaxWhole) {
    if (countElements(tensor.shape) > 0)
      add(0, tensor.shape);
  }

  void print(raw_ostream &os, unsigned indent) const {
    for (const std::vector<std::string> &row : rows) {
      if (row.empty() && &row == &rows.back())
        break;
      llvm::ListSeparator space(" ");
      os.indent(row.empty() ? 0 : indent);
      for (const std::string &cell : row)
        os << space << llvm::right_justify(cell, cell == Gap ? 0 : width);
      os << "\n";
    }
  }

private:
  static constexpr int64_t MaxWhole = 100;

  void add(int64_t first, ArrayRef<int64_t> shape) {
    if (shape.size() == 1)
      rows.emplace_back();
    int64_t stride = countElements(shape.drop_front());
    int64_t shownAtEachEnd = shape.size() > 2 ? 1 : 3;
    for (int64_t i = 0; i < shape.front(); ++i) {
      if (isLarge && i == shownAtEachEnd && shape.front() > 2 * shownAtEachEnd) {
        addGap(shape.size());
        i = shape.front() - shownAtEachEnd;
      }
      if (shape.size() == 1)
        addElement(tensor.getElement(first + i));
      else
        add(first + i * stride, shape.drop_front());
    }
    if (shape.size() == 2)
      rows.emplace_back();
  }

  void addGap(size_t rank) {
    (rank == 1 ? rows.back() : rows.emplace_back()).emplace_back(Gap);
    if (rank > 2)
      rows.emplace_back();
  }

  void addElement(double element) {
    rows.back().push_back(formatElement(element));
    width = std::max(width, rows.back().back().size());
  }

  const Tensor &tensor;
  bool isLarge;
  std::vector<std::vector<std::string>> rows; // An empty one ends a matrix.
  size_t width = 0;
};

} // namespace

static void printIndented(const StoredValue &value, raw_ostream &os, unsigned indent) {
  if (value.isStruct()) {
    os << value.structName << (value.structName.empty() ? "{\n" : " {\n");
    for (const StoredValue &field : value.fields)
      printIndented(field, os.indent(indent + 2) << field.name << (field.name.empty() ? "" : ": "),
                    indent + 2);
    os.indent(indent) << "}\n";
  } else if (value.shape.empty()) {
    os << formatElement(value.scalar) << "\n";
  } else {
    os.changeColor(raw_ostream::CYAN) << formatShape(value.shape, value.type);
    os.resetColor() << "\n";
    Table(value).print(os, indent == 0 ? 0 : indent + 2);
  }
}

void printSummary(const StoredValue &value) { printIndented(value, llvm::outs(), 0); }

} // namespace toy
