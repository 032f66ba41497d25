"""Building blocks of compiled code. Only this package uses numba's private names."""
