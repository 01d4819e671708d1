// Start here. The pipeline is chapter 2's. This chapter adds rows to its tables and fills a seam:
//
//   AST -> declareStructs -> resolveNames -> checkKinds -> checkOwnership -> IRGen -> Module
#include "ch3/Chapter3.h"

#include "ch3/StructOps.h"

namespace toy {

Chapter3::Chapter3() {
  chapter = 3;
  language.structs = &structs;
  addStructTypes(dialect);
  addOps({&ops::StructConstant, &ops::StructMake, &ops::StructAccess, &ops::StructInsert});
}

} // namespace toy
