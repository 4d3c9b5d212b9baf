"""What `jit.py` changes in numba, so that a first run waits less. It uses private parts."""
