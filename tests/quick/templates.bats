#!/usr/bin/env bats
# Below the file, from the record alone: templates, device functions, headers and sizes.
load ../helper

write_families() {
    cat >family.cu <<'END'
template <typename Real, int ncols, bool unused>
__global__ void wide(Real *x)
{
#pragma unroll
    for (int i = 0; i < ncols; i++)
        x[i] = x[i + 1] / x[i + 2];
}
__global__ void plain(int *x) { *x = 1; }
template __global__ void wide<float, 2, false>(float *);
template __global__ void wide<float, 2, true>(float *);
template __global__ void wide<double, COLUMNS, false>(double *);
END
}

write_project() {
    echo '#define BLOCK 128' >config.h
    printf '#include <regex>\n#include <cstdio>\n' >text.h
    for name in a b c; do printf '#include "config.h"\n__global__ void %s(int *x) { *x = BLOCK; }\n' $name >$name.cu; done
    printf '#include "config.h"\n#include "text.h"\n#include <cstdio>\nint host() { return BLOCK; }\n' >host.cpp
    # shellcheck disable=SC2016
    printf 'all: a.o b.o c.o host.o\n%%.o: %%.cu config.h\n\tnvcc -O2 -c $<\nhost.o: host.cpp config.h text.h\n\tg++ -O2 -c $<\n' >Makefile
}

@test "templates are ranked, and one opens into its parameters and its equal instances" {
    write_families
    T -O2 -arch=sm_80 -DCOLUMNS=200 -c family.cu
    is "$(json '.templates[] | .name, .instances' report --templates)" "wide<...> 3 plain 1"
    is "$(json '.summary.code_bytes' report --templates)" "$(sql 'SELECT sum(code_bytes) FROM kernels')"
    is "$(json '[.templates[].ptxas_s] | add * 1000 | round' report --templates)" \
        "$(sql "SELECT CAST(round(wall_s * 1000) AS INT) FROM phases WHERE phase = 'ptxas'")"
    is "$(json '.parameters[] | .parameter + "=" + .value' explain wide)" \
        "Real=double Real=float ncols=200 ncols=2 unused=false unused=true"
    is "$(json '.identical[].instances' report --templates 'wide<...>')" "wide<float, 2, false>, wide<float, 2, true>"
    has "$(T explain)" "making machine code" "wide<...>"
}

@test "a name that templates of several namespaces share opens none of them by chance" {
    for space in a b; do
        echo "namespace $space { template <int n> __global__ void f(int *x) { *x = n; } template __global__ void f<1>(int *); }"
    done >twins.cu
    T -c twins.cu
    run -2 nvcc-trace explain f
    has "$output" "'f' could be" "a::f<...>" "b::f<...>"
    is "$(json .summary.name explain b::f)" "b::f<...>"
    is "$(json '[.templates[].name] | sort[]' report --templates)" "a::f<...> b::f<...>"
    has "$(T report --templates | tail -n 1)" "::f<...>'"
}

@test "diff and the size gate name the template or the architecture that grew" {
    write_families
    echo 'regressions: {size: 20%}' >.nvcc-trace.yaml
    build() {
        T run --quiet --label "$1" -- sh -c "nvcc -O2 -Xcompiler -fPIC ${*:2} -c family.cu && nvcc -shared family.o -o libf.so -cudart none"
    }
    build small -DCOLUMNS=4 -gencode arch=compute_80,code=sm_80
    build large -DCOLUMNS=300 -gencode arch=compute_80,code=sm_80
    is "$(json '.templates[].name' diff small large)" "wide<...>"
    has "$(T check --build large --baseline small)" size-regression "libf.so: " "sm_80 grew by" "wide<...> grew by"
    build wider -DCOLUMNS=300 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
    has "$(T check --build wider --baseline large)" "sm_90 is new"
    run -1 nvcc-trace check --build wider --baseline large
    lacks "$output" "wide<...> grew"

    bytes=$(stat -c %s libf.so) device=$(json .summary.device_bytes size libf.so)
    is "$(json '.files[0] | .output_bytes, .device_bytes' report --sort size)" "$bytes $device"
    is "$(json '.trend[-1].shipped_bytes' report --trend) $(json .size.after_bytes diff)" "$bytes $bytes"
    has "$(T export --format openmetrics --project p)" "shipped_bytes{project=\"p\"} $bytes" 'device_bytes{project="p",arch="sm_90"}'
}

@test "a device function of relocatable code counts wherever kernels do" {
    echo '__device__ float helper(float x) { return x * FACTOR + 1; }' | cat - k.cu >helper.cu
    T run --quiet -- nvcc -O2 -dc -DFACTOR=3 helper.cu
    T run --quiet -- nvcc -O2 -dc -DFACTOR=5 helper.cu
    is "$(json '.functions[].name' report --kernels)" helper
    is "$(json '.templates[] | select(.name == "helper") | .kind' report --templates)" function
    has "$(T diff)" "1 device function changed: helper"
    said=$(T diff)
    lacks "$said" "No machine code changed"
}

@test "a header's cost, why a build compiled again, and what only a header brings" {
    write_project
    said=$(T make -j2 2>&1)
    lacks "$said" "rebuilt because"
    is "$(json '.headers[] | (.path | near), .sources' report --rebuilds)" "config.h 4 text.h 1"
    is "$(json '.headers[0].wall_s' report --rebuilds)" "$(json .summary.wall_s report)"
    touch config.h
    has "$(T make -j2 2>&1)" "4 files (" "rebuilt because config.h was touched; its contents are the same"
    is "$(json '.rebuilt[].sources' diff)" 4
    echo '// more' >>text.h
    has "$(T make 2>&1)" "host.cpp (" "rebuilt because text.h changed"
    has "$(T make -B host.o 2>&1)" "no source, header, flag or tool changed"
    is "$(json '.headers[] | (.path | near), .changes' report --rebuilds --sort history)" "config.h 1 text.h 1"
    is "$(json '.sources[].through, .brings[].header' explain text.h)" "host.cpp:2 <regex>"
    is "$(json .summary.saving_s explain text.h)" null
    has "$(T explain '<regex>')" "included by text.h:1"
    echo '// more' | tee -a text.h >>host.cpp
    has "$(T make 2>&1)" "rebuilt because the source and text.h changed"
}
