add_executable(toy-ir-bench EXCLUDE_FROM_ALL main.cpp OnToy.cpp)
target_link_libraries(toy-ir-bench PRIVATE toy-ch4)

# MLIR is only the yardstick here, and is optional. It is linked statically, as Toy's IR is.
# Its CMake package would stop the configuration wherever its libraries are without its tools.
if(EXISTS ${LLVM_LIBRARY_DIR}/libMLIRIR.a)
  target_sources(toy-ir-bench PRIVATE OnMLIR.cpp)
  target_compile_definitions(toy-ir-bench PRIVATE TOY_HAVE_MLIR)
  set(parts
    ArithDialect FuncDialect UBDialect Dialect CastInterfaces ControlFlowInterfaces
    FunctionInterfaces CallInterfaces InferIntRangeCommon InferIntRangeInterface
    InferTypeOpInterface ShapedOpInterfaces SideEffectInterfaces IR Support)
  list(TRANSFORM parts REPLACE ".+" "${LLVM_LIBRARY_DIR}/libMLIR\\0.a")
  target_link_libraries(toy-ir-bench PRIVATE ${parts} LLVMSupport)
  # Much of MLIR is in its headers, and its libraries are built without assertions.
  set_source_files_properties(OnMLIR.cpp PROPERTIES COMPILE_DEFINITIONS NDEBUG)
endif()
