"""The checks behind `cogniz-hooks doctor`."""
