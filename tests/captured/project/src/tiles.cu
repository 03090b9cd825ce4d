#include "tile.cuh"

void run_tiles(float *singles, double *doubles, bool scales)
{
    launch_tile<float, 4>(singles, scales);
    launch_tile<double, 16>(doubles, scales);
#ifdef WIDE
    launch_tile<double, 96>(doubles, scales);
#endif
}
