# Decides whether the GPU solvers are built, and for which cards.
# Sets PAGEFIT_WITH_CUDA, and PAGEFIT_NO_CUDA_REASON, which the programs show to the user.
set(PAGEFIT_WITH_CUDA OFF)

macro(pagefit_go_on_without_cuda reason)
    set(PAGEFIT_NO_CUDA_REASON "${reason}")
    message(STATUS "Building for the CPU only: ${reason}")
    return()
endmacro()

if(NOT PAGEFIT_CUDA)
    pagefit_go_on_without_cuda("this build was configured without CUDA")
endif()

# The compute capability of the first local card, as 61 or 90.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE card_report ERROR_QUIET)
set(card "")
set(needed_toolkit "CUDA 12 or later")
if(card_report MATCHES "^([0-9]+)\\.([0-9])")
    set(card ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    set(card_name "compute capability ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
    if(card LESS 75)
        set(needed_toolkit "CUDA 12")
    elseif(card GREATER_EQUAL 100)
        set(needed_toolkit "CUDA 12.8 or later")
    endif()
endif()

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
    pagefit_go_on_without_cuda("no CUDA toolkit was found; install ${needed_toolkit} and build again")
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_report ERROR_QUIET)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_report "${nvcc_report}")
set(toolkit ${CMAKE_MATCH_1})
if(NOT toolkit VERSION_GREATER_EQUAL 12)
    pagefit_go_on_without_cuda("CUDA ${toolkit} has no C++20; install ${needed_toolkit} and build again")
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE known_cards ERROR_QUIET)
if(card AND NOT CMAKE_CUDA_ARCHITECTURES AND NOT known_cards MATCHES "compute_${card}(\r?\n|$)")
    pagefit_go_on_without_cuda(
        "CUDA ${toolkit} cannot build for this card (${card_name}); install ${needed_toolkit} and build again")
endif()

set(cards ${CMAKE_CUDA_ARCHITECTURES})
if(cards STREQUAL all)
    # Code for a card also runs on the later ones of its generation. Newer generations get PTX.
    string(REGEX MATCHALL "[0-9]+" known "${known_cards}")
    list(SORT known COMPARE NATURAL)
    set(cards "")
    foreach(number IN LISTS known)
        math(EXPR generation "${number} / 10")
        if(number GREATER_EQUAL 61 AND NOT generation EQUAL last_generation)
            list(APPEND cards ${number}-real)
            set(last_generation ${generation})
            set(newest ${number})
        endif()
    endforeach()
    list(APPEND cards ${newest}-virtual)
elseif(NOT cards AND card)
    set(cards ${card})
elseif(NOT cards AND known_cards MATCHES "compute_61")
    set(cards 61-virtual 90-real)
elseif(NOT cards)
    set(cards 75-virtual 90-real)
endif()

file(REAL_PATH ${CMAKE_CUDA_COMPILER} nvcc_file)
cmake_path(GET nvcc_file PARENT_PATH nvcc_folder)
find_path(PAGEFIT_CUDA_HEADERS cuda.h REQUIRED NO_CMAKE_FIND_ROOT_PATH
          HINTS ${nvcc_folder}/../targets/x86_64-linux/include ${nvcc_folder}/../include)

set(PAGEFIT_DEVICE_FLAGS -std=c++20 -O3 -fmad=false --expt-relaxed-constexpr -Wno-deprecated-gpu-targets
                         -Xfatbin=-compress-all -I${PROJECT_SOURCE_DIR})
# From glibc 2.41 on, its GNU extensions clash with the sinpi and cospi of CUDA 12.
list(APPEND PAGEFIT_DEVICE_FLAGS -U_GNU_SOURCE -D_DEFAULT_SOURCE)
if(PAGEFIT_WERROR)
    list(APPEND PAGEFIT_DEVICE_FLAGS -Werror=all-warnings)
endif()
foreach(entry IN LISTS cards)
    string(REGEX MATCH "^[0-9]+" number ${entry})
    if(NOT entry MATCHES virtual)
        list(APPEND PAGEFIT_DEVICE_FLAGS -gencode=arch=compute_${number},code=sm_${number})
    endif()
    if(NOT entry MATCHES real)
        list(APPEND PAGEFIT_DEVICE_FLAGS -gencode=arch=compute_${number},code=compute_${number})
    endif()
endforeach()

# Compiles NAME.cu to a fatbin, and embeds that in the target as the array pagefit_NAME. The programs hand it
# to the driver, so they link nothing of NVIDIA's. It is cut from an object file because ccache keeps only those.
function(pagefit_embed_kernels target source)
    cmake_path(GET source STEM name)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name})
    file(CONFIGURE OUTPUT ${stem}_image.cpp @ONLY CONTENT [[
asm(".section .rodata\n.balign 16\n.globl pagefit_@name@\npagefit_@name@:\n.incbin \"@stem@.fatbin\"\n.text");
]])
    # The last step must not go through ccache, which would not see that the fatbin has changed.
    add_custom_command(OUTPUT ${stem}_image.o DEPENDS ${source} ${stem}_image.cpp DEPFILE ${stem}.d VERBATIM
        BYPRODUCTS ${stem}.o ${stem}.fatbin
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CUDA_COMPILER} ${PAGEFIT_DEVICE_FLAGS}
                -MD -MT ${stem}_image.o -MF ${stem}.d -c ${source} -o ${stem}.o
        COMMAND ${CMAKE_OBJCOPY} -O binary -j .nv_fatbin ${stem}.o ${stem}.fatbin
        COMMAND ${CMAKE_CXX_COMPILER} -c ${stem}_image.cpp -o ${stem}_image.o)
    target_sources(${target} PRIVATE ${stem}_image.o)
endfunction()

list(GET cards 0 PAGEFIT_OLDEST_CARD)
string(REGEX REPLACE "^([0-9]+)([0-9]).*" "\\1.\\2" PAGEFIT_OLDEST_CARD ${PAGEFIT_OLDEST_CARD})
set(PAGEFIT_WITH_CUDA ON)
message(STATUS "Building the GPU solvers with CUDA ${toolkit} for ${cards}")
