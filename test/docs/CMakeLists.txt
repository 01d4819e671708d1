# One test for each page: its listings, outputs and links.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages ITEMS README.md)
  add_test(NAME ${page}
    COMMAND python3 test/docs/book.py --build ${PROJECT_BINARY_DIR} ${page}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${page} PROPERTIES LABELS docs TIMEOUT 600)
endforeach()
