# The run-time library does without LLVM, so that compiled programs can link it.
add_library(toy-runtime STATIC
  runtime/Allocator.cpp
  runtime/Checks.cpp
  runtime/Error.cpp
  runtime/Files.cpp
  runtime/Format.cpp
  runtime/Limits.cpp
  runtime/Npy.cpp
  runtime/NpyHeader.cpp
  runtime/Print.cpp
  runtime/Process.cpp
  runtime/RunOutput.cpp
  runtime/Threads.cpp
)
target_link_libraries(toy-runtime PUBLIC Threads::Threads)

add_library(toy-common STATIC
  CommandLine.cpp
  Diagnostics.cpp
  Driver.cpp
  LaterChapters.cpp
  Source.cpp
  Timing.cpp
)
target_include_directories(toy-common SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
set_source_files_properties(Driver.cpp PROPERTIES COMPILE_DEFINITIONS TOY_VERSION="${PROJECT_VERSION}")
# Options are read once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(CommandLine.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(toy-common PRIVATE Precompiled.h)
target_link_libraries(toy-common PUBLIC toy-runtime LLVMSupport PRIVATE CLI11::CLI11)

add_library(toy-common-tools STATIC tools/Diff.cpp tools/Page.cpp tools/RenderHtml.cpp tools/Tools.cpp)
target_link_libraries(toy-common-tools PUBLIC toy-common)
target_precompile_headers(toy-common-tools REUSE_FROM toy-common)
set(web_directory ${CMAKE_CURRENT_SOURCE_DIR}/tools/web)
file(GLOB web_files CONFIGURE_DEPENDS ${web_directory}/*)
set_source_files_properties(tools/RenderHtml.cpp PROPERTIES
  OBJECT_DEPENDS "${web_files}" COMPILE_DEFINITIONS TOY_WEB_DIRECTORY="${web_directory}")
