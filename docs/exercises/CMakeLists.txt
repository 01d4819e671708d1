# An exercise is a folder with a checks.toml. Its answer is a Toy program, or one more layer on a
# chapter's library. None is part of an ordinary build.

# A program takes from this only what it uses, and so needs no later chapter than its own.
add_library(toy-exercise-support STATIC EXCLUDE_FROM_ALL
  support/Cache.cpp support/FlatMain.cpp support/RowKernel.cpp)
target_link_libraries(toy-exercise-support PRIVATE toy-common)
target_precompile_headers(toy-exercise-support REUSE_FROM toy-common)

function(add_compiler name source chapter)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE toy-exercise-support toy-ch${chapter}-tools)
  target_precompile_headers(${name} REUSE_FROM toy-common)
endfunction()

# Makes toyc-NAME from the learner's file, and toyc-NAME-solution from a patched copy of it.
function(add_exercise name)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set(source ${folder}/Exercise.cpp)
  set(solved ${CMAKE_CURRENT_BINARY_DIR}/${name}/Exercise.cpp)
  file(STRINGS ${folder}/checks.toml part REGEX "^part = ")
  string(REGEX MATCH "[1-7]" chapter "${part}")
  add_compiler(toyc-${name} ${source} ${chapter})
  add_compiler(toyc-${name}-solution ${solved} ${chapter})
  add_custom_command(OUTPUT ${solved} DEPENDS ${source} ${folder}/solution.patch
    COMMAND patch --quiet --force --output=${solved} ${source} ${folder}/solution.patch)
  # The solution holds nearly all of the learner's file, so clang-tidy need not read both.
  set_target_properties(toyc-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  list(APPEND solutions ${solved})
  list(APPEND named_sources toyc-${name}=${source} toyc-${name}-solution=${solved})
  return(PROPAGATE solutions named_sources)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */Exercise.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH name)
  add_exercise(${name})
endforeach()
add_custom_target(exercise-solutions DEPENDS ${solutions})

if(NOT TOY_TESTS OR TOY_SANITIZE)
  return()
endif()

# The tests mark one program that holds all of those compilers, and is built by the first of them.
set(scripts ${PROJECT_SOURCE_DIR}/test/exercises)
add_custom_command(OUTPUT Joined.cpp DEPENDS ${scripts}/join.py ${solutions}
  COMMAND python3 ${scripts}/join.py Joined.cpp ${named_sources} VERBATIM)
add_executable(toy-exercises EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/Joined.cpp)
target_link_libraries(toy-exercises PRIVATE toy-exercise-support toy-ch7-tools)
target_compile_options(toy-exercises PRIVATE -O0)
set_target_properties(toy-exercises PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# One compiler is built as a learner builds it, too.
add_test(NAME exercises/build
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target toy-exercises toyc-cache-blocks)
set_tests_properties(exercises/build PROPERTIES
  LABELS exercises FIXTURES_SETUP exercises RESOURCE_LOCK build TIMEOUT 1800)
add_test(NAME exercises/marker COMMAND python3 -B ${scripts}/test_mark.py)
set_tests_properties(exercises/marker PROPERTIES LABELS exercises)

file(GLOB all_checks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */checks.toml)
foreach(checks IN LISTS all_checks)
  cmake_path(GET checks PARENT_PATH name)
  add_test(NAME exercises/${name}
    COMMAND python3 ${scripts}/mark.py ${PROJECT_BINARY_DIR} ${name} --self-test)
  set_tests_properties(exercises/${name} PROPERTIES LABELS exercises TIMEOUT 600)
  if(TARGET toyc-${name})
    set_tests_properties(exercises/${name} PROPERTIES FIXTURES_REQUIRED exercises)
  endif()
endforeach()
