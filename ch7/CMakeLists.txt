add_chapter(ch7 ch6)

llvm_map_components_to_libnames(llvm_libraries NVPTX Linker BitReader)
target_link_libraries(toy-ch7 PUBLIC ${llvm_libraries})
