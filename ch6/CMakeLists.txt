add_chapter(ch6 ch5
  Chapter6.cpp
  Jit.cpp
  codegen/Backend.cpp
  codegen/HotFunctions.cpp
  codegen/NativeCompiler.cpp
  codegen/TranslateArithmetic.cpp
  codegen/TranslateControl.cpp
  codegen/TranslateMemory.cpp
  codegen/Translator.cpp
  codegen/VectorMath.cpp
)

add_library(toy-exports STATIC runtime/Exports.cpp)
target_link_libraries(toy-exports PUBLIC toy-runtime)

# Linking LLVM statically makes start-up several times faster than loading libLLVM.so.
llvm_map_components_to_libnames(llvm_libraries OrcJIT Passes nativecodegen)
target_link_libraries(toy-ch6 PUBLIC toy-exports ${llvm_libraries})
