# toyc with passes that are wrong on purpose, for the tests of --check-passes in test/lit/inspect.
add_executable(toyc-wrong WrongPasses.cpp)
target_link_libraries(toyc-wrong PRIVATE toy-ch7-tools)
target_precompile_headers(toyc-wrong REUSE_FROM toy-common)
