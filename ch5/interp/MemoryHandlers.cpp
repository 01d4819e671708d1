// Runs the operations on buffers.
#include "ch5/dialect/LoopOps.h"
#include "ch5/interp/LoopHandlers.h"
#include "common/runtime/Limits.h"

#include <cmath>

namespace toy {
namespace {

struct Buffer : Object {
  enum class State : uint8_t { OnHeap, OnStack, Constant, Freed };

  Shape shape;
  runtime::ElementVector elements;
  State state = State::OnHeap;
  RuntimeValue viewed; // Set if this is another buffer seen in a new shape,
  size_t offset = 0;   // from this position on.
};

int64_t heapBuffers = 0;

} // namespace

static Buffer &getStorage(const RuntimeValue &value) {
  auto &buffer = value.as<Buffer>();
  if (buffer.viewed.object)
    return getStorage(buffer.viewed);
  if (buffer.state == Buffer::State::Freed)
    failInternally("uses a buffer that it has freed");
  return buffer;
}

static Buffer &getWritableStorage(const RuntimeValue &value) {
  Buffer &buffer = getStorage(value);
  if (buffer.state == Buffer::State::Constant)
    failInternally("writes to a constant");
  return buffer;
}

llvm::MutableArrayRef<double> getBufferElements(const RuntimeValue &buffer) {
  auto &view = buffer.as<Buffer>();
  if (view.viewed.object)
    return getBufferElements(view.viewed).slice(view.offset, countElements(view.shape));
  return getStorage(buffer).elements;
}

llvm::MutableArrayRef<double> getWritableElements(const RuntimeValue &buffer) {
  return getWritableStorage(buffer).elements;
}

ArrayRef<int64_t> getBufferShape(const RuntimeValue &buffer) { return buffer.as<Buffer>().shape; }

int64_t takeLeakCount() { return std::exchange(heapBuffers, 0); }

Shape getResultShape(Execution &execution, unsigned first) {
  Shape shape(getShapeOf(execution.getOp().getResult().getType()));
  for (int64_t &size : shape)
    size = size == Dynamic ? execution[first++].integer : size;
  return shape;
}

static Buffer &createResult(Execution &execution, Buffer::State state, unsigned firstSize = 0) {
  execution.result().object = new Buffer;
  auto &buffer = execution.result().as<Buffer>();
  buffer.shape = getResultShape(execution, firstSize);
  buffer.state = state;
  return buffer;
}

/// NaNs make a read of what was never written show in the output.
static void runAllocation(Execution &execution) {
  bool isOnHeap = execution.getOp().is(memref::Alloc);
  Buffer &buffer =
      createResult(execution, isOnHeap ? Buffer::State::OnHeap : Buffer::State::OnStack);
  buffer.elements.assign(countElements(buffer.shape), NAN);
  heapBuffers += isOnHeap ? 1 : 0;
  if (auto room = execution.getOp().getAttr(attr::Room);
      room && countElements(buffer.shape) > room.getValue())
    failInternally("reaches outside a buffer");
}

static void runDealloc(Execution &execution) {
  Buffer &buffer = getStorage(execution[0]);
  if (buffer.state != Buffer::State::OnHeap)
    failInternally("frees a buffer that is not on the heap");
  buffer.state = Buffer::State::Freed;
  buffer.elements = runtime::ElementVector();
  --heapBuffers;
}

static void runGetGlobal(Execution &execution) {
  ArrayRef<double> value = execution.getOp().getAttr(attr::Elements).getElements();
  createResult(execution, Buffer::State::Constant).elements.assign(value.begin(), value.end());
}

/// Where the indices after operand `buffer` point, with room for `lanes` elements from there on.
static size_t getOffset(Execution &execution, unsigned buffer, int64_t lanes) {
  ArrayRef<int64_t> shape = getBufferShape(execution[buffer]);
  size_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t index = execution[buffer + 1 + axis].integer;
    if (index < 0 || index >= shape[axis])
      failInternally("reaches outside a buffer");
    offset = offset * shape[axis] + index;
  }
  if (lanes > 1 && int64_t(offset) + lanes > countElements(shape))
    failInternally("reaches outside a buffer");
  return offset;
}

static void runLoad(Execution &execution) {
  execution.result().number =
      getBufferElements(execution[0])[getOffset(execution, LoadOp::Buffer, 1)];
}

static void runVectorLoad(Execution &execution) {
  int64_t lanes = execution.getOp().getResult().getType().cast<VectorType>().getLanes();
  execution.result() = makeTensor(
      lanes,
      getBufferElements(execution[0]).slice(getOffset(execution, LoadOp::Buffer, lanes), lanes));
}

static void runStore(Execution &execution) {
  ArrayRef<double> lanes = getElements(execution[StoreOp::Element]);
  size_t offset = getOffset(execution, StoreOp::Buffer, int64_t(lanes.size()));
  llvm::copy(lanes, &getWritableStorage(execution[StoreOp::Buffer]).elements[offset]);
}

static void runView(Execution &execution) {
  bool hasOffset = execution.getOp().is(memref::View);
  Buffer &view = createResult(execution, Buffer::State::OnStack, hasOffset ? 2 : 1);
  view.viewed = execution[0];
  view.offset = hasOffset ? execution[LoadOp::Indices].integer : 0;
  if (view.offset > getBufferElements(view.viewed).size() - countElements(view.shape))
    failInternally("reaches outside a buffer");
}

static void runReshape(Execution &execution) {
  Buffer &old = getStorage(execution[0]);
  createResult(execution, std::exchange(old.state, Buffer::State::Freed)).elements =
      std::move(old.elements);
}

void addMemoryHandlers(Handlers &handlers) {
  handlers[&memref::Alloc] = runAllocation;
  handlers[&memref::Alloca] = runAllocation;
  handlers[&memref::Dealloc] = runDealloc;
  handlers[&memref::GetGlobal] = runGetGlobal;
  handlers[&memref::Load] = runLoad;
  handlers[&memref::Store] = runStore;
  handlers[&vector::Load] = runVectorLoad;
  handlers[&vector::Store] = runStore;
  handlers[&memref::Prefetch] = [](Execution &e) {
    getOffset(e, LoadOp::Buffer, 1);
  }; // Checks the indices.
  handlers[&memref::Copy] = [](Execution &e) {
    llvm::copy(getBufferElements(e[CopyOp::From]), getWritableElements(e[CopyOp::To]).begin());
  };
  handlers[&memref::Dim] = [](Execution &e) {
    e.result().integer = getBufferShape(e[0])[e[1].integer];
  };
  handlers[&memref::Cast] = [](Execution &e) { e.result() = e[0]; };
  handlers[&memref::ReinterpretCast] = runView;
  handlers[&memref::View] = runView;
  handlers[&memref::Reshape] = runReshape;
}

} // namespace toy
