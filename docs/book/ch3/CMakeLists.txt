add_executable(toy-leak Leak.cpp)
target_link_libraries(toy-leak PRIVATE toy-ch3)
