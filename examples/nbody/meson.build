project('nbody', 'c', 'cuda', default_options: ['buildtype=release', 'cuda_std=c++17'])

executable('nbody', 'main.cu', 'advance.cu', 'energy.cu', 'bodies.c', cuda_args: ['-arch=sm_80'])
