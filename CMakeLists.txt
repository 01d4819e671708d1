cmake_minimum_required(VERSION 3.25)
# LLVM's CMake package runs checks that need C.
project(Toy VERSION 0.1.0 LANGUAGES C CXX)

option(TOY_WERROR "Treat warnings as errors" OFF)
option(TOY_TESTS "Build the tests" ON)
# Sixteen files at a time share their headers and templates, which halves the time of a whole build.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(TOY_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
# Toy rounds every operation on its own, so the interpreter's arithmetic must not be fused.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)
# The same objects make the programs and the shared library.
add_compile_options(-fPIC -fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TOY_WERROR}>:-Werror>)
add_link_options(-Wl,--gc-sections -Wl,--as-needed)

include(CheckLinkerFlag)
check_linker_flag(CXX "-B${LLVM_TOOLS_BINARY_DIR};-fuse-ld=lld" TOY_HAVE_LLD)
if(TOY_HAVE_LLD)
  add_link_options(-B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld)
endif()

if(TOY_SANITIZE)
  add_compile_options(-fsanitize=${TOY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # The checks come with so many addresses that relocating them would double the start-up.
  add_link_options(-fsanitize=${TOY_SANITIZE} $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()

# Chapter N is the library toy-chN, on top of the chapter before. With its tools, which are the
# library toy-chN-tools, it makes the program toyc-chN. Any further arguments are files to leave out.
function(add_chapter name previous)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB tools CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tools/*.cpp)
  list(REMOVE_ITEM sources main.cpp library.cpp ${tools} ${ARGN})
  list(FILTER sources EXCLUDE REGEX ^python/)

  add_library(toy-${name} STATIC ${sources})
  target_link_libraries(toy-${name} PUBLIC toy-${previous})
  target_precompile_headers(toy-${name} REUSE_FROM toy-common)
  if(tools)
    add_library(toy-${name}-tools STATIC ${tools})
    target_link_libraries(toy-${name}-tools PUBLIC toy-${previous}-tools toy-${name})
    target_precompile_headers(toy-${name}-tools REUSE_FROM toy-common)
  else()
    add_library(toy-${name}-tools INTERFACE)
    target_link_libraries(toy-${name}-tools INTERFACE toy-${previous}-tools toy-${name})
  endif()
  add_executable(toyc-${name} main.cpp)
  target_link_libraries(toyc-${name} PRIVATE toy-${name}-tools)
  target_precompile_headers(toyc-${name} REUSE_FROM toy-common)
endfunction()

add_subdirectory(common)
add_subdirectory(ch1)
add_subdirectory(ch2)
add_subdirectory(ch3)
add_subdirectory(ch4)
add_subdirectory(ch5)
add_subdirectory(ch6)
add_subdirectory(ch7)

# toyc is the last chapter.
add_custom_target(toyc ALL
  COMMAND ${CMAKE_COMMAND} -E create_symlink toyc-ch7 ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/toyc)
add_dependencies(toyc toyc-ch7)

# A sanitizer has to be in a process from its start, and Python's has none.
if(NOT TOY_SANITIZE)
  include(ch6/python/Library.cmake)
endif()
if(SKBUILD) # pip is building a wheel.
  include(ch6/python/Wheel.cmake)
else()
  include(ch6/Install.cmake)
endif()

if(TOY_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
add_subdirectory(test/wrong) # Chapter 4 of the book runs it too.
add_subdirectory(docs/book/ch3)
add_subdirectory(docs/exercises)
