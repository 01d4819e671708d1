# `cmake --install`, and the packages that CPack makes. Each program is whole in itself, and so is
# libtoyc.so: it holds LLVM and the run-time library, so there are no paths to get right.
include(GNUInstallDirs)

install(TARGETS toyc-ch1 toyc-ch2 toyc-ch3 toyc-ch4 toyc-ch5 toyc-ch6 toyc-ch7)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/toyc TYPE BIN)
if(TARGET toy-library)
  install(TARGETS toy-library)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/python/toyc.h TYPE INCLUDE)
endif()
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/toy)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME toy)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A tensor compiler that is small enough to read")
set(CPACK_PACKAGE_DESCRIPTION "The Toy compiler and REPL, its C library, and the compiler of each chapter.")
set(CPACK_PACKAGE_CONTACT "The Toy project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_FILE_NAME toy-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | c++-compiler")
include(CPack)
