# The targets heddle_zlib and heddle_lz4, each linked statically where a static library exists.
function(heddle_compression name library package)
  string(TOUPPER "HEDDLE_${name}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${name}.h)
  find_library(${prefix}_LIBRARY NAMES lib${library}.a ${library})
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    message(FATAL_ERROR "Building Heddle needs ${name}. On Debian or Ubuntu, run:\n"
      "  sudo apt-get install ${package}")
  endif()

  add_library(heddle_${name} INTERFACE)
  target_include_directories(heddle_${name} SYSTEM INTERFACE "${${prefix}_INCLUDE_DIR}")
  target_link_libraries(heddle_${name} INTERFACE "${${prefix}_LIBRARY}")
  # Hidden, the archive fits in a shared library, and cannot clash with the host's own copy.
  target_link_options(heddle_${name} INTERFACE "LINKER:--exclude-libs,lib${library}.a")
endfunction()

heddle_compression(zlib z zlib1g-dev)
heddle_compression(lz4 lz4 liblz4-dev)
