add_chapter(ch2 ch1)

set(library_file ${CMAKE_CURRENT_SOURCE_DIR}/std.toy)
set_source_files_properties(frontend/Imports.cpp PROPERTIES
  OBJECT_DEPENDS ${library_file} COMPILE_DEFINITIONS TOY_LIBRARY_FILE="${library_file}")
# The leak check links a copy in its place, so it needs an object of its own.
set_source_files_properties(ir/StorageUniquer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
