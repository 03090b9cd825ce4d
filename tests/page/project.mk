# A small project with a link, host code, templates, a kernel that can spill, and parallel steps.
ARCH = -gencode arch=compute_80,code=sm_80

all: program varied.o hungry.o c.o

program: m.o k.o
	nvcc $(ARCH) -o $@ $^

%.o: %.cu
	nvcc -O2 $(ARCH) $(FLAGS) $(FLAGS_$*) -c -o $@ $<

c.o: c.c
	gcc -O2 -c -o $@ $<
