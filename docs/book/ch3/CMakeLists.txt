add_executable(toy-leak Leak.cpp)
target_link_libraries(toy-leak PRIVATE toy-ch3)
target_precompile_headers(toy-leak REUSE_FROM toy-common)
