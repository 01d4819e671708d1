add_chapter(ch2 ch1)

set(library_file ${CMAKE_CURRENT_SOURCE_DIR}/std.toy)
set_source_files_properties(frontend/Imports.cpp PROPERTIES
  OBJECT_DEPENDS ${library_file} COMPILE_DEFINITIONS TOY_LIBRARY_FILE="${library_file}")
