# make                    builds every program into build/
# make run                runs them too
# make ARCH=sm_90         for that GPU; the default runs on Turing and anything newer, by JIT
NVCC ?= nvcc
ARCH ?= sm_75
BUILD ?= build
NVCCFLAGS ?= -O3

ALL_FLAGS = -std=c++17 -arch=$(ARCH) $(NVCCFLAGS)
PROGRAMS = $(patsubst %.cu,$(BUILD)/%,$(sort $(wildcard *.cu)))
HEADERS = $(wildcard common/*.hpp common/*.cuh)

all: $(PROGRAMS)

$(PROGRAMS): %: %.o $(BUILD)/common/harness.o $(BUILD)/common/reference.o
	$(NVCC) $(ALL_FLAGS) -o $@ $^ -ldl

$(BUILD)/reduce $(BUILD)/scan: $(BUILD)/common/with_cub.o
$(BUILD)/integrate: $(BUILD)/common/integrands.o
$(BUILD)/integrate.o $(BUILD)/common/integrands.o: ALL_FLAGS += -rdc=true

$(BUILD)/%.o: %.cu $(HEADERS)
	@mkdir -p $(@D)
	$(NVCC) $(ALL_FLAGS) -c -o $@ $<

$(BUILD)/%.o: %.cpp $(HEADERS)
	@mkdir -p $(@D)
	$(NVCC) $(ALL_FLAGS) -c -o $@ $<

run: $(PROGRAMS)
	@status=0; for program in $^; do $$program || status=1; done; exit $$status

clean:
	rm -rf $(BUILD)

.PHONY: all run clean
.DELETE_ON_ERROR:
