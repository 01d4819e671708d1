// An operation is a node, and each use of a value is an edge that bears the value's shape.
// Functions and regions are boxes, which Graphviz calls clusters.
#include "ch2/tools/Tools2.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

namespace toy {
namespace {

/// In a label, Graphviz gives a meaning to `\n` and its kin, and to HTML's `&name;`.
std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (char c : llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text)) {
    if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else if (c == '\n')
      quoted += "\\n";
    else if (c == '&')
      quoted += "&amp;";
    else if (std::iscntrl(uint8_t(c)))
      quoted += ' ';
    else
      quoted += c;
  }
  return quoted + "\"";
}

/// A constant may have a million elements.
std::string shorten(const std::string &text, size_t limit) {
  return text.size() <= limit ? text : text.substr(0, limit) + "...";
}

std::string describe(Type type) {
  auto tensor = type.dyn_cast<TensorType>();
  if (!tensor)
    return shorten(llvm::to_string(type), 200);
  return tensor.isRanked() ? formatShape(tensor.getShape(), tensor.getElementType()) : "<*>";
}

std::string describe(Attribute attribute);

template <typename Range> std::string describeAll(const Range &range) {
  return llvm::join(llvm::map_to_vector(range, [](auto item) { return describe(item); }), ", ");
}

std::string describe(Attribute attribute) {
  if (auto string = attribute.dyn_cast<StringAttr>())
    return "\"" + shorten(string.getValue().str(), 60) + "\"";
  if (auto array = attribute.dyn_cast<ArrayAttr>())
    return "[" + shorten(describeAll(array.getValue()), 100) + "]";
  auto numbers = attribute.dyn_cast<DenseElementsAttr>();
  if (!numbers)
    return shorten(llvm::to_string(attribute), 60);
  constexpr size_t MaxShown = 6;
  std::string text;
  for (double number : numbers.getElements().take_front(MaxShown))
    text += (text.empty() ? "" : ", ") + formatNumber(number);
  return numbers.getElements().size() > MaxShown ? text + ", ..." : text;
}

std::string describe(Operation &op) {
  std::string label = op.getName().str();
  for (const NamedAttribute &entry : op.getAttrs())
    label += "\n" + (entry.name == "value" ? "" : entry.name.str() + " = ") + describe(entry.value);
  return label;
}

class DotPrinter {
public:
  explicit DotPrinter(raw_ostream &os) : os(os) {}

  void printModule(Module &module);

private:
  void printCluster(Block &block, const Twine &title, StringRef style);
  void printOperation(Operation &op);
  unsigned printNode(const Twine &label, StringRef style);
  raw_ostream &startEdge(unsigned from, unsigned to, ArrayRef<Value> values);
  raw_ostream &startLine() { return os.indent(2 * depth); }

  raw_ostream &os;
  unsigned depth = 1;
  unsigned count = 0;
  DenseMap<Value, unsigned> sources; // The node that each value comes from.
  // An edge would pull its two nodes into any cluster that it stood in, so all come last.
  std::string edgeText;
  llvm::raw_string_ostream edges{edgeText};
};

void DotPrinter::printModule(Module &module) {
  os << "digraph toy {\n"
        "  graph [fontname=Helvetica, labeljust=l, color=gray60];\n"
        "  node [fontname=Helvetica, shape=box, style=\"rounded,filled\", color=gray40];\n"
        "  edge [fontname=Helvetica, fontsize=11, color=gray40, fontcolor=royalblue4];\n";
  for (Function function : module.getFunctions())
    if (!function.isDeclaration())
      printCluster(function.getBody(), shorten(function.getName().str(), 200), "rounded");
  os << edgeText << "}\n";
}

void DotPrinter::printCluster(Block &block, const Twine &title, StringRef style) {
  startLine() << "subgraph cluster" << count++ << " {\n";
  ++depth;
  startLine() << "graph [label=" << quote(title.str()) << ", style=" << style << "];\n";
  for (Value argument : block.getArguments())
    sources[argument] = printNode("argument " + Twine(argument.getIndex()),
                                  "shape=ellipse, fillcolor=lightgoldenrod1");
  for (Operation &op : block)
    printOperation(op);
  --depth;
  startLine() << "}\n";
}

void DotPrinter::printOperation(Operation &op) {
  unsigned node = printNode(describe(op), op.getNumOperands() == 0 || op.hasTrait(Terminator)
                                              ? "fillcolor=gray95"
                                              : "fillcolor=lightsteelblue1");
  for (auto [i, operand] : llvm::enumerate(op.getOperands())) {
    startEdge(sources.at(operand), node, operand);
    // `a - b` is not `b - a`, and Graphviz draws edges in any order.
    if (op.getNumOperands() > 1)
      edges << ", headlabel=" << i << ", labelfontsize=9, labelfontcolor=gray40, labeldistance=1.5";
    edges << "];\n";
  }
  for (Value result : op.getResults())
    sources[result] = node;

  // Dashed edges show values that enter a region, and that come back from it.
  for (auto [i, region] : llvm::enumerate(op.getRegions())) {
    Block &block = region.getBlock();
    StringRef role = i == 0 ? "" : StringRef(op.getDefinition().betweenRegions);
    printCluster(block, op.getName() + (role.empty() ? "" : " ") + role, "dashed");
    for (Value argument : block.getArguments())
      startEdge(node, sources.at(argument), argument) << ", style=dashed];\n";
    // The terminator's node is the latest.
    startEdge(count - 1, node, block.getTerminator().getOperands()) << ", style=dashed];\n";
  }
}

raw_ostream &DotPrinter::startEdge(unsigned from, unsigned to, ArrayRef<Value> values) {
  return edges << "  n" << from << " -> n" << to
               << " [label=" << quote(" " + describeAll(getTypes(values)));
}

unsigned DotPrinter::printNode(const Twine &label, StringRef style) {
  startLine() << "n" << count << " [label=" << quote(label.str()) << ", " << style << "];\n";
  return count++;
}

} // namespace

void printDot(Module &module, raw_ostream &os) { DotPrinter(os).printModule(module); }

} // namespace toy
