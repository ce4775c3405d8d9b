# The licences of other people's code that an installation holds.

# Copies a text to lib/heddle/licences/NAME. The paths are Debian's, and a packager for another
# system adds its own copies.
function(heddle_ship_licence name text)
  if(EXISTS ${text})
    configure_file(${text} ${PROJECT_BINARY_DIR}/lib/heddle/licences/${name} COPYONLY)
  else()
    message(WARNING "${text} is missing: add the licence ${name} before you pass this build on.")
  endif()
endfunction()

# Plumbing that is built in, from headers or archives. Other libraries are named where they are used.
heddle_ship_licence(CLI11 /usr/share/doc/libcli11-dev/copyright)
heddle_ship_licence(fmt /usr/share/doc/libfmt-dev/copyright)
heddle_ship_licence(nlohmann-json /usr/share/doc/nlohmann-json3-dev/copyright)
heddle_ship_licence(spirv-headers /usr/share/doc/spirv-headers/copyright)
heddle_ship_licence(xxHash /usr/share/doc/libxxhash-dev/copyright)
heddle_ship_licence(yaml-cpp /usr/share/doc/libyaml-cpp-dev/copyright)
