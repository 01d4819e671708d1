find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# A few fixed seeds, whose COST has ctest start them first.
# For a longer hunt: test/fuzz/fuzz.py build/bin --first 1000 --count 500
add_test(NAME fuzz/engines-agree
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py
          ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --count 24)
set_tests_properties(fuzz/engines-agree PROPERTIES LABELS fuzz TIMEOUT 1800 COST 100)

add_executable(toyc-dice RandomSchedules.cpp)
target_link_libraries(toyc-dice PRIVATE toy-ch7-tools)
target_precompile_headers(toyc-dice REUSE_FROM toy-common)
add_test(NAME fuzz/schedules-agree
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py
          ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --count 24 --schedules)
set_tests_properties(fuzz/schedules-agree PROPERTIES LABELS fuzz TIMEOUT 1800 COST 100)

add_subdirectory(readers)
