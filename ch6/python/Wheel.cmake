# What goes into a wheel: the package with its library, and the last chapter as the command toyc.
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/toyc DESTINATION . PATTERN __pycache__ EXCLUDE)
install(TARGETS toy-library DESTINATION toyc)
set_target_properties(toyc-ch7 PROPERTIES OUTPUT_NAME toyc)
install(TARGETS toyc-ch7 DESTINATION ${SKBUILD_SCRIPTS_DIR})
