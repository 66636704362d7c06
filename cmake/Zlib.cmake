# The target heddle_zlib: zlib, linked statically where a static library exists.
find_path(HEDDLE_ZLIB_INCLUDE_DIR zlib.h)
find_library(HEDDLE_ZLIB_LIBRARY NAMES libz.a z)
if(NOT HEDDLE_ZLIB_INCLUDE_DIR OR NOT HEDDLE_ZLIB_LIBRARY)
  message(FATAL_ERROR "Building Heddle needs zlib. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install zlib1g-dev")
endif()

add_library(heddle_zlib INTERFACE)
target_include_directories(heddle_zlib SYSTEM INTERFACE "${HEDDLE_ZLIB_INCLUDE_DIR}")
target_link_libraries(heddle_zlib INTERFACE "${HEDDLE_ZLIB_LIBRARY}")
# Hidden, the archive fits in a shared library, and cannot clash with the host's own zlib.
target_link_options(heddle_zlib INTERFACE "LINKER:--exclude-libs,libz.a")
