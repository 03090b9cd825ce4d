#pragma once

#include <vector>

#define THREADS 128
