# The target heddle_exr, if tinyexr's header is found. Distributions ship no archive of it, so the
# header is compiled here, and its C++ runtime is linked statically where possible.
find_path(HEDDLE_TINYEXR_INCLUDE_DIR tinyexr.h)
if(NOT HEDDLE_TINYEXR_INCLUDE_DIR)
  message(WARNING "Without tinyexr.h, Heddle will neither read nor write EXR. Set "
    "HEDDLE_TINYEXR_INCLUDE_DIR, or on Debian or Ubuntu run:\n  sudo apt-get install libtinyexr-dev")
  return()
endif()

enable_language(CXX)
set(exr_source "${PROJECT_BINARY_DIR}/tinyexr.cpp")
file(CONFIGURE OUTPUT "${exr_source}" CONTENT "#include <zlib.h>\n#include <tinyexr.h>\n")
add_library(heddle_exr STATIC "${exr_source}")
set_target_properties(heddle_exr PROPERTIES
  COMPILE_OPTIONS "-w;-ffunction-sections" CXX_COMPILER_LAUNCHER "${CMAKE_C_COMPILER_LAUNCHER}")
target_compile_definitions(heddle_exr PRIVATE TINYEXR_IMPLEMENTATION TINYEXR_USE_MINIZ=0)
target_include_directories(heddle_exr SYSTEM PUBLIC "${HEDDLE_TINYEXR_INCLUDE_DIR}")
target_link_libraries(heddle_exr PRIVATE heddle_zlib)
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ HEDDLE_HAS_STATIC_CXX_RUNTIME)
if(HEDDLE_HAS_STATIC_CXX_RUNTIME)
  target_link_options(heddle_exr INTERFACE -static-libstdc++ -static-libgcc "LINKER:--gc-sections")
endif()
