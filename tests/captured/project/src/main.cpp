#include "options.h"

float sum_of(const std::vector<float> &values);

int main()
{
    return sum_of(std::vector<float>(THREADS)) != 0;
}
