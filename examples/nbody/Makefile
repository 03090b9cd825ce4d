# nvcc-trace make            traces all of it
# CC=nvcc-trace make         traces the C file; add NVCC=nvcc-trace for the rest
NVCC ?= nvcc
CFLAGS ?= -O2 -Wall -std=c99
NVCCFLAGS ?= -O2 -std=c++17 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90

nbody: energy.o advance.o main.o bodies.o
	$(NVCC) $(NVCCFLAGS) -o $@ $^

%.o: %.cu nbody.cuh bodies.h
	$(NVCC) $(NVCCFLAGS) -c -o $@ $<

bodies.o: bodies.h

clean:
	rm -f nbody *.o

.PHONY: clean
