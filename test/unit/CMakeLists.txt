find_package(Catch2 REQUIRED)
include(Catch)

add_executable(toy-unit-tests
  Allocations.cpp
  CloningTest.cpp
  Compiler.cpp
  DiffTest.cpp
  EntryTest.cpp
  FunctionTest.cpp
  IRTest.cpp
  MachinesTest.cpp
  ObserverTest.cpp
  PassesTest.cpp
  RuntimeTest.cpp
  SchedulesTest.cpp
  StructTypesTest.cpp
  TablesTest.cpp
  UniquerTest.cpp
  WholeDefinitionTest.cpp
  main.cpp
)
target_link_libraries(toy-unit-tests PRIVATE toy-ch7-tools Catch2::Catch2)
configure_file(.clang-tidy .clang-tidy COPYONLY) # For the batches, which are made there.
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(toy-unit-tests PRIVATE -O0)
target_precompile_headers(toy-unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/common/Precompiled.h Catch.h)
set_source_files_properties(Allocations.cpp main.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
# This one is all Catch2's own code.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
if(TOY_SANITIZE MATCHES "address|leak|thread")
  set_source_files_properties(Allocations.cpp PROPERTIES
    COMPILE_DEFINITIONS TOY_SANITIZER_OWNS_MALLOC)
endif()
catch_discover_tests(toy-unit-tests TEST_PREFIX "unit/" PROPERTIES LABELS unit TIMEOUT 120)

set(name "unit/Registering a class without its whole definition does not compile")
add_test(NAME ${name} COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DHIDE_DEFINITION
          "-I$<JOIN:$<TARGET_PROPERTY:toy-unit-tests,INCLUDE_DIRECTORIES>,;-I>"
          ${CMAKE_CURRENT_SOURCE_DIR}/WholeDefinitionTest.cpp)
set_tests_properties(${name} PROPERTIES LABELS unit
  PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*needs its whole definition")

# One program is built twice: with the real uniquer, and with a copy that runs no destructors.
if(TOY_SANITIZE MATCHES "address|leak")
  set(uniquer ${PROJECT_SOURCE_DIR}/ch2/ir/StorageUniquer.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${uniquer})
  file(READ ${uniquer} real)
  string(REPLACE "storageClass.destroy(storage);" "" leaking "${real}")
  if(leaking STREQUAL real)
    message(FATAL_ERROR "The leak check cannot find the destructor call in ${uniquer}")
  endif()
  file(CONFIGURE OUTPUT LeakingUniquer.cpp CONTENT "@leaking@" @ONLY)

  add_executable(toy-leak-check LeakCheck.cpp)
  target_link_libraries(toy-leak-check PRIVATE toy-ch3)
  set(name "unit/The leak check passes with the destructor call")
  add_test(NAME ${name} COMMAND toy-leak-check)
  set_tests_properties(${name} PROPERTIES LABELS unit)

  # The linker takes the copy, and so never looks for the real one in the library.
  add_executable(toy-leak-check-leaking LeakCheck.cpp ${CMAKE_CURRENT_BINARY_DIR}/LeakingUniquer.cpp)
  target_link_libraries(toy-leak-check-leaking PRIVATE toy-ch3)
  set(name "unit/The leak check fails when the destructor call is taken out")
  add_test(NAME ${name} COMMAND toy-leak-check-leaking)
  set_tests_properties(${name} PROPERTIES LABELS unit
    PASS_REGULAR_EXPRESSION "LeakSanitizer: detected memory leaks.*NamedStructType")
else()
  # Keeps the file compiling, and in the list that clang-tidy reads.
  add_library(toy-leak-check OBJECT LeakCheck.cpp)
  target_link_libraries(toy-leak-check PRIVATE toy-ch3)
endif()
