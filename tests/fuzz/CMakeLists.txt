# The libFuzzer targets. Any test build compiles them, and HEDDLE_FUZZ links them too.
add_library(fuzz_harness OBJECT harness.c scene.c)
target_link_libraries(fuzz_harness PUBLIC heddle_usd)

foreach(reader text crate zip)
  if(HEDDLE_FUZZ)
    add_executable(fuzz_${reader} fuzz_${reader}.c)
    set_target_properties(fuzz_${reader} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer "LINKER:--wrap=calloc,--wrap=fopen")
  else()
    add_library(fuzz_${reader} OBJECT fuzz_${reader}.c)
  endif()
  target_link_libraries(fuzz_${reader} PRIVATE fuzz_harness)
endforeach()
