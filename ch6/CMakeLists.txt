add_chapter(ch6 ch5 runtime/Exports.cpp runtime/Main.cpp)

add_library(toy-exports STATIC runtime/Exports.cpp)
target_link_libraries(toy-exports PUBLIC toy-runtime)

# All that an executable needs besides the program, as one object, which Linker.cpp embeds.
add_library(toy-main OBJECT runtime/Main.cpp)
set(runtime_object ${CMAKE_CURRENT_BINARY_DIR}/toy-runtime.o)
add_custom_command(OUTPUT ${runtime_object}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o ${runtime_object} $<TARGET_OBJECTS:toy-main>
          -Wl,--whole-archive $<TARGET_FILE:toy-exports> $<TARGET_FILE:toy-runtime>
  DEPENDS toy-main $<TARGET_OBJECTS:toy-main> toy-exports toy-runtime
  VERBATIM)
# That object needs a C++ library as new as this compiler's, which the system's `c++` may not have.
set(link_compiler ${CMAKE_CXX_COMPILER})
if(link_compiler MATCHES "^(/usr)?/bin/")
  set(link_compiler c++)
endif()
set_source_files_properties(Linker.cpp PROPERTIES OBJECT_DEPENDS ${runtime_object}
  COMPILE_DEFINITIONS "TOY_RUNTIME_OBJECT=\"${runtime_object}\";TOY_LINK_COMPILER=\"${link_compiler}\"")

# LLVM's own LineEditor cannot tell Ctrl-C from Ctrl-D, and some builds of LLVM leave it empty.
find_path(TOY_LIBEDIT_INCLUDE_DIR histedit.h REQUIRED)
find_library(TOY_LIBEDIT edit REQUIRED)
target_include_directories(toy-ch6 SYSTEM PRIVATE ${TOY_LIBEDIT_INCLUDE_DIR})
target_link_libraries(toy-ch6 PRIVATE ${TOY_LIBEDIT})

# A debugger finds JIT-compiled code through these two symbols, so they have to survive stripping.
target_link_options(toy-ch6 INTERFACE LINKER:--export-dynamic-symbol=__jit_debug_descriptor
                                      LINKER:--export-dynamic-symbol=__jit_debug_register_code)

# Linking LLVM statically makes start-up several times faster than loading libLLVM.so.
llvm_map_components_to_libnames(llvm_libraries OrcDebugging OrcJIT Passes nativecodegen)
target_link_libraries(toy-ch6 PUBLIC toy-exports ${llvm_libraries})
