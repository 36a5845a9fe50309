"""A module for each package whose distributions relent reads. Each has `adapt(object)`."""
