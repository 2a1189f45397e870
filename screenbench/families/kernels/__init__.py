"""The likelihoods as compiled code. Import these modules late: numba takes a while to load."""
