# libtoyc.so, and the Python package around it, in build/python/.
set(folder ${CMAKE_CURRENT_LIST_DIR})
set(package ${PROJECT_BINARY_DIR}/python/toyc)

file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
add_library(toy-library SHARED ${sources} ${PROJECT_SOURCE_DIR}/ch7/library.cpp)
target_link_libraries(toy-library PRIVATE toy-ch7-tools)
target_precompile_headers(toy-library REUSE_FROM toy-common)
set_target_properties(toy-library PROPERTIES
  OUTPUT_NAME toyc LIBRARY_OUTPUT_DIRECTORY ${package} LINK_DEPENDS ${folder}/exports.map)
# The process may have an older C++ library than this compiler's. And threads of ours may outlive a
# `dlclose`. Interface.cpp explains the wrapping.
target_link_options(toy-library PRIVATE -static-libstdc++
  LINKER:--version-script=${folder}/exports.map,-z,defs,-z,nodelete,--wrap=__cxa_atexit)

file(GLOB modules CONFIGURE_DEPENDS ${folder}/toyc/*.py ${folder}/toyc/py.typed)
add_custom_target(toy-python ALL COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package})
add_dependencies(toy-python toy-library)
