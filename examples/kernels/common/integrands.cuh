// Device functions that are defined in another file, so that their caller needs -rdc and nvlink.
#pragma once

enum class Integrand { quarter_circle, bell, wave };

__device__ double evaluate(Integrand integrand, double x);
