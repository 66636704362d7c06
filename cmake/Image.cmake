# The targets heddle_png and heddle_jpeg, each linked statically where a static library exists.
function(heddle_decoder name header package)
  string(TOUPPER "HEDDLE_${name}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${header})
  find_library(${prefix}_LIBRARY NAMES lib${name}.a ${name})
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    message(FATAL_ERROR "Building Heddle needs lib${name}. On Debian or Ubuntu, run:\n"
      "  sudo apt-get install ${package}")
  endif()

  add_library(heddle_${name} INTERFACE)
  target_include_directories(heddle_${name} SYSTEM INTERFACE "${${prefix}_INCLUDE_DIR}")
  set(library "${${prefix}_LIBRARY}")
  if(library MATCHES "\\.a$")
    heddle_private_archive(heddle_${name} "${library}" stderr=image_stderr)
  else()
    target_link_libraries(heddle_${name} INTERFACE "${library}")
  endif()
endfunction()

heddle_decoder(png png.h libpng-dev)
heddle_decoder(jpeg jpeglib.h libjpeg-dev)
# Naming the file too keeps it after libpng on the linker's command line.
target_link_libraries(heddle_png INTERFACE heddle_zlib "${HEDDLE_ZLIB_LIBRARY}")
