// Makes a named struct and lets its context die. It leaks unless the storage's destructor runs.
#include "ch3/StructTypes.h"

int main() {
  using namespace toy;
  Context context;
  auto type = NamedStructType::get(context, "AStructWhoseNameIsLongEnoughToLiveOnTheHeap");
  return failed(type.setBody(context, {{"id"}, {TensorType::getUnranked(context)}, "drop"})) ? 1
                                                                                             : 0;
}
