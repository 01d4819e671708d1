add_subdirectory(unit)
add_subdirectory(bare)
add_subdirectory(cuda)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(races)
add_subdirectory(bench/ir)

set(llvm_tools ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
find_program(TOY_LIT NAMES lit llvm-lit HINTS ${llvm_tools} REQUIRED)
find_program(TOY_FILECHECK FileCheck HINTS ${llvm_tools} REQUIRED)
cmake_path(GET TOY_FILECHECK PARENT_PATH filecheck_directory)

# Each lit test is a ctest test of its own, so that ctest counts it, and lists it if it is skipped.
file(GLOB_RECURSE lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  lit/*.toy lit/*.mlir lit/*.test)
list(FILTER lit_tests EXCLUDE REGEX "/Inputs/")
foreach(test IN LISTS lit_tests)
  add_test(NAME ${test}
    COMMAND ${TOY_LIT} --verbose --workers=1 --skip-test-time-recording
            --path=${filecheck_directory} --path=${LLVM_TOOLS_BINARY_DIR}
            -Dbuild=${PROJECT_BINARY_DIR} -Dsanitize=${TOY_SANITIZE}
            ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  # The sanitize preset runs the cases and leaves out the other lit tests.
  set(label lit)
  if(test MATCHES "^lit/cases/")
    set(label cases)
  endif()
  set_tests_properties(${test} PROPERTIES
    LABELS ${label} TIMEOUT 600 SKIP_REGULAR_EXPRESSION "UNSUPPORTED: Toy ::")
endforeach()
