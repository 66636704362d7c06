# heddle_layer(NAME [USES layer...] [EMBED glob...])
#
# Makes the static library heddle_NAME from every C file under src/NAME, but for *.program.c. Files
# that match EMBED are also compiled in as text, in the table NAME_embedded_files, for the run-time
# compilers.
function(heddle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;EMBED")
  set(root "${PROJECT_SOURCE_DIR}/src")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/${name}/*.c")
  list(FILTER sources EXCLUDE REGEX "\\.program\\.c$")

  list(TRANSFORM layer_EMBED PREPEND "${root}/${name}/")
  set(embedded "")
  if(layer_EMBED)
    file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${layer_EMBED})
  endif()
  set(table "${PROJECT_BINARY_DIR}/generated/${name}_embedded.c")
  add_custom_command(
    OUTPUT "${table}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${table}" "-DTABLE=${name}_embedded_files"
            "-DROOT=${root}" "-DFILES=${embedded}" -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${embedded} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    VERBATIM)

  add_library(heddle_${name} STATIC ${sources} "${table}")
  target_include_directories(heddle_${name} PUBLIC "${root}" "${PROJECT_SOURCE_DIR}/include")
  list(TRANSFORM layer_USES PREPEND heddle_)
  target_link_libraries(heddle_${name} PUBLIC ${layer_USES})
endfunction()

# heddle_fingerprint(TARGET NAME FOLDER)
#
# Gives TARGET the string NAME, a hash of the files under src/FOLDER, for the keys of cached results
# that those files produce.
function(heddle_fingerprint target name folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*")
  set(script "${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake")
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DNAME=${name}" "-DFILES=${files}" -P "${script}"
    DEPENDS ${files} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
