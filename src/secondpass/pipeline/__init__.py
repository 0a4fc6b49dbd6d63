"""A study from `init` to `verify`, composed from the features."""
