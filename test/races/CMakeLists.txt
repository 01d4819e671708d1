# ThreadSanitizer goes with no other sanitizer, and needs only these few files built for it.
check_linker_flag(CXX -fsanitize=thread TOY_HAVE_TSAN)
if(TOY_SANITIZE OR NOT TOY_HAVE_TSAN)
  return()
endif()

set(watched ch2/ir/StorageUniquer.cpp common/runtime/Allocator.cpp common/runtime/Error.cpp
            common/runtime/Limits.cpp common/runtime/Print.cpp common/runtime/Threads.cpp)
list(TRANSFORM watched PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(toy-races Races.cpp ${watched})
target_include_directories(toy-races SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(toy-races PRIVATE -fsanitize=thread -g1)
target_link_options(toy-races PRIVATE -fsanitize=thread)
target_link_libraries(toy-races PRIVATE LLVMSupport Threads::Threads)

add_test(NAME races/none-is-found COMMAND toy-races)
add_test(NAME races/a-planted-one-is-found COMMAND toy-races race)
set_tests_properties(races/a-planted-one-is-found PROPERTIES
  PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
# An older sanitizer cannot start where the kernel randomises more bits of an address than it knows.
set_tests_properties(races/none-is-found races/a-planted-one-is-found PROPERTIES
  LABELS races TIMEOUT 300 SKIP_REGULAR_EXPRESSION "ThreadSanitizer: unexpected memory mapping")
