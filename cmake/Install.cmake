# The library, headers, command and examples, with files for CMake and pkg-config. All of them
# find each other by relative paths, so the prefix can be chosen at install time, or moved.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH library_from_command "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(heddle_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${library_from_command}")

install(TARGETS heddle EXPORT heddle)
install(TARGETS heddle_cli)
install(TARGETS heddle_decompose DESTINATION "${CMAKE_INSTALL_LIBDIR}")
if(TARGET heddle_read_exr)
  install(TARGETS heddle_read_exr DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
install(DIRECTORY include/heddle TYPE INCLUDE)
install(DIRECTORY src/nodes/library/ DESTINATION share/heddle/nodes)
install(DIRECTORY src/nodes/script/lua DESTINATION share/heddle)
install(DIRECTORY examples cli/templates DESTINATION share/heddle PATTERN __pycache__ EXCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/heddle")
install(EXPORT heddle NAMESPACE heddle:: FILE heddle-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/heddle-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH headers_from_library "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/heddle.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
