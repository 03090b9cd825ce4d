FLAGS = -O2 -Iinclude -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90

app: tiles.o sums.o main.o
	nvcc $(FLAGS) $^ -o $@

tiles.o: FLAGS += $(TILES)
%.o: src/%.cu
	nvcc $(FLAGS) -c $< -o $@

%.o: src/%.cpp
	g++ -O2 -Iinclude -c $< -o $@
