"""What drives the engines from Python under a likelihood. Import it late: it loads numba."""
