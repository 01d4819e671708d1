# The run-time library does without LLVM, so that compiled programs can link it.
add_library(toy-runtime STATIC
  runtime/Allocator.cpp
  runtime/Checks.cpp
  runtime/Error.cpp
  runtime/Files.cpp
  runtime/Npy.cpp
  runtime/NpyHeader.cpp
  runtime/Print.cpp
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
  explore/Diff.cpp
  explore/Page.cpp
  explore/RenderHtml.cpp
)
set(web_directory ${CMAKE_CURRENT_SOURCE_DIR}/explore/web)
file(GLOB web_files CONFIGURE_DEPENDS ${web_directory}/*)
set_source_files_properties(explore/RenderHtml.cpp PROPERTIES
  OBJECT_DEPENDS "${web_files}" COMPILE_DEFINITIONS TOY_WEB_DIRECTORY="${web_directory}")
target_include_directories(toy-common SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(toy-common PRIVATE TOY_VERSION="${PROJECT_VERSION}")
target_link_libraries(toy-common PUBLIC toy-runtime LLVMSupport PRIVATE CLI11::CLI11)
