# The build tree's bin, include, lib and share are an installation already, so installing is copying them.

add_custom_target(product)
add_dependencies(product
  heddle heddle-compiler heddle-glsl heddle-clang-plugin heddle-toolkit heddle-opencl heddle-check
  heddle-profile heddle-stand-in heddle-vulkan heddle-i915-preload heddle-cggl heddle-manual)

install(DIRECTORY ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/include
  ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/share DESTINATION . USE_SOURCE_PERMISSIONS MESSAGE_NEVER
  REGEX "/share/doc$" EXCLUDE)

# The manual and the examples. The build tree has links to them, and an installation has copies,
# without what trying the examples may have left among them.
set(documents share/doc/heddle)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${documents})
foreach(name IN ITEMS README.md docs examples)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}/${documents}/${name} SYMBOLIC)
endforeach()
install(FILES README.md DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents} MESSAGE_NEVER)
install(DIRECTORY examples DESTINATION ${documents} USE_SOURCE_PERMISSIONS MESSAGE_NEVER
  FILES_MATCHING REGEX "\\.(br|c|cg|cu|frag|fx|g7a|h|md|sh)$")
