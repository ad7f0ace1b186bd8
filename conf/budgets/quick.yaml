# For two cores. The counts are those of params.yaml.
study: {budget: quick}
