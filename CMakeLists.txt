cmake_minimum_required(VERSION 3.22)
project(heddle VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Runs your own GPU code inside the simulation frame")

option(HEDDLE_PYTHON "Build the Python package" OFF)
option(HEDDLE_TESTS "Build the C tests" OFF)
option(HEDDLE_SANITIZE "Build with ASan and UBSan" OFF)
option(HEDDLE_FUZZ "Build the fuzz targets, which need clang; implies HEDDLE_SANITIZE" OFF)
option(HEDDLE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_definitions(_GNU_SOURCE)
# Without contraction, results do not depend on whether the processor has fused multiply-add.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -ffp-contract=off -fno-math-errno)
if(HEDDLE_WERROR)
  add_compile_options(-Werror)
endif()
if(HEDDLE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -O1 -gline-tables-only)
endif()
if(HEDDLE_SANITIZE OR HEDDLE_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/Layers.cmake)
include(cmake/Archive.cmake)
include(cmake/Lua.cmake)
include(cmake/Compression.cmake)
include(cmake/Image.cmake)
include(cmake/Exr.cmake)
find_package(Threads REQUIRED)

heddle_layer(base)
heddle_layer(usd USES base)
heddle_layer(device USES base EMBED kernel.h refusal.h team.h cpu/worker_abi.h)
heddle_layer(geometry USES device EMBED *.kernel.h)
heddle_layer(compile USES usd geometry EMBED prelude/* binary/exchange.* shader/include/*)
heddle_fingerprint(heddle_compile shader_fingerprint compile/shader)
heddle_layer(image USES compile)
heddle_layer(frame USES compile EMBED *.kernel.[ch])
heddle_layer(scene USES usd geometry compile)
heddle_layer(physics USES frame scene EMBED *.kernel.[ch])
heddle_layer(sensors USES frame scene image EMBED *.kernel.[ch])
heddle_layer(nodes USES frame scene EMBED library/* *.kernel.[ch])
target_link_libraries(heddle_base PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(heddle_usd PUBLIC heddle_zlib heddle_lz4)
target_link_libraries(heddle_image PUBLIC heddle_png heddle_jpeg)
target_link_libraries(heddle_nodes PUBLIC heddle_lua)

# The build folder is laid out like an installation, so the command finds its examples in both.
file(GLOB runtime_sources CONFIGURE_DEPENDS src/runtime/*.c)
add_library(heddle SHARED ${runtime_sources})
target_compile_definitions(heddle PRIVATE "HEDDLE_VERSION=\"${PROJECT_VERSION}\"")
target_include_directories(heddle PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(heddle PRIVATE heddle_nodes heddle_physics heddle_sensors)
# An export's deleter may be called after the host has closed the library.
target_link_options(heddle PRIVATE "LINKER:-z,nodelete")
set_target_properties(heddle PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(NOT SKBUILD) # a wheel cannot hold the links
  set_target_properties(heddle PROPERTIES VERSION "${PROJECT_VERSION}" SOVERSION 0)
endif()

# The library finds these programs beside itself.
add_executable(heddle_decompose src/scene/physics/coacd.program.c)
target_include_directories(heddle_decompose PRIVATE src include)
target_link_libraries(heddle_decompose PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(heddle_decompose PROPERTIES
  OUTPUT_NAME heddle-decompose RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_dependencies(heddle_scene heddle_decompose)
if(TARGET heddle_exr)
  add_executable(heddle_read_exr src/image/exr.program.c)
  target_include_directories(heddle_read_exr PRIVATE src include)
  target_link_libraries(heddle_read_exr PRIVATE heddle_exr)
  set_target_properties(heddle_read_exr PROPERTIES
    OUTPUT_NAME heddle-read-exr RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  add_dependencies(heddle heddle_read_exr)
endif()

add_subdirectory(cli)
set_target_properties(heddle_cli PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/heddle")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/examples" "${PROJECT_BINARY_DIR}/share/heddle/examples"
  SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/nodes/script/lua" "${PROJECT_BINARY_DIR}/share/heddle/lua"
  SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/cli/templates" "${PROJECT_BINARY_DIR}/share/heddle/templates"
  SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/nodes/library" "${PROJECT_BINARY_DIR}/share/heddle/nodes"
  SYMBOLIC)

include(cmake/Install.cmake)
if(HEDDLE_PYTHON)
  add_subdirectory(python)
endif()
if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HEDDLE_TESTS OR HEDDLE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
