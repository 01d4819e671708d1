add_executable(toyc-bare main.cpp)
target_link_libraries(toyc-bare PRIVATE toy-ch7)
target_precompile_headers(toyc-bare REUSE_FROM toy-common)
