"""The inputs of each part of a cold plate, and the checks that it can be built."""
