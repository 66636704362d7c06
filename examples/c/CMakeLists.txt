cmake_minimum_required(VERSION 3.22)
project(brightness LANGUAGES C)

find_package(heddle 0.1 REQUIRED)
add_executable(brightness brightness.c)
target_link_libraries(brightness PRIVATE heddle::heddle)
add_executable(falling_cube falling_cube.c)
target_link_libraries(falling_cube PRIVATE heddle::heddle)
