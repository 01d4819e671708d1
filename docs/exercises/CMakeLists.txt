# An exercise is one more layer on a chapter's library. None is part of an ordinary build.
add_custom_target(exercise-solutions)

# Makes toyc-NAME from the learner's file, and toyc-NAME-solution from a patched copy of it.
function(add_exercise name chapter)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  add_executable(toyc-${name} EXCLUDE_FROM_ALL ${folder}/Exercise.cpp)
  target_link_libraries(toyc-${name} PRIVATE toy-${chapter}-tools)
  target_precompile_headers(toyc-${name} REUSE_FROM toy-common)
  if(NOT TOY_TESTS OR TOY_SANITIZE)
    return()
  endif()

  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${folder}/Exercise.cpp ${folder}/solution.patch
    COMMAND patch --quiet --force --output=${name}.cpp ${folder}/Exercise.cpp ${folder}/solution.patch)
  add_custom_target(${name}-solution-source DEPENDS ${name}.cpp)
  add_dependencies(exercise-solutions ${name}-solution-source)
  add_executable(toyc-${name}-solution EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(toyc-${name}-solution PRIVATE toy-${chapter}-tools)
  target_precompile_headers(toyc-${name}-solution REUSE_FROM toy-common)

  # The test builds both programs, and two builds must not run in one folder at once.
  add_test(NAME exercises/${name}
    COMMAND python3 ${PROJECT_SOURCE_DIR}/test/exercises/mark.py ${PROJECT_BINARY_DIR} ${name}
            --self-test)
  set_tests_properties(exercises/${name} PROPERTIES LABELS exercises RESOURCE_LOCK build TIMEOUT 900)
endfunction()

add_exercise(calls ch1)
add_exercise(parentheses ch1)
add_exercise(peak ch2)
add_exercise(dead-code ch2)
add_exercise(enum-type ch2)
add_exercise(teardown ch3)
add_exercise(one-hot ch4)
add_exercise(unroll ch4)
add_exercise(transposed-product ch4)
add_exercise(wrong-pattern ch4)
add_exercise(fuse-reshape ch5)
add_exercise(recycle ch5)
add_exercise(require-finite ch6)
add_exercise(bottom-test ch6)
add_exercise(round-trips ch7)
add_exercise(running-sum ch7)
