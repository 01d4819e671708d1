# Programs for the tests in lit/ch7.
add_library(fake-cuda-driver MODULE FakeDriver.cpp)
set_target_properties(fake-cuda-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

find_path(TOY_CUDA_INCLUDE cuda.h PATHS $ENV{CUDA_PATH}/include /usr/local/cuda/include NO_DEFAULT_PATH)
if(TOY_CUDA_INCLUDE)
  add_executable(check-cuda-api CheckCudaApi.cpp)
  target_include_directories(check-cuda-api SYSTEM PRIVATE ${TOY_CUDA_INCLUDE})
  set_target_properties(check-cuda-api PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
