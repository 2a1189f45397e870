import os

# The tests run several processes at once, where BLAS threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# They also start hundreds, each of which would otherwise compile the package's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
