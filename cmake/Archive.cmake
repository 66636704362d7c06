# heddle_private_archive(TARGET ARCHIVE OLD=NEW...)
#
# Distributions compile archives for executables. One fits in a shared library only if all the data
# that it names is hidden there. So the interface TARGET links a copy, of which nothing is exported,
# and in which each symbol OLD, such as a standard stream, has become a symbol NEW of ours.
function(heddle_private_archive target archive)
  set(copy "${PROJECT_BINARY_DIR}/lib${target}.a")
  list(TRANSFORM ARGN PREPEND "--redefine-sym=" OUTPUT_VARIABLE renames)
  execute_process(COMMAND "${CMAKE_OBJCOPY}" ${renames} "${archive}" "${copy}.next"
    COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE "${copy}.next" "${copy}" ONLY_IF_DIFFERENT)
  file(REMOVE "${copy}.next")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${archive}")
  target_link_libraries(${target} INTERFACE "${copy}" m)
  target_link_options(${target} INTERFACE "LINKER:--exclude-libs,lib${target}.a")
endfunction()
