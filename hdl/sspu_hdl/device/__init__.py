"""The device: every engine behind banks of memory and a set of registers."""
