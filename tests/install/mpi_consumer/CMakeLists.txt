cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(relent 0.1 REQUIRED COMPONENTS mpi)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE relent::mpi)
