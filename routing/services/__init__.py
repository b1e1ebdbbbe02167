"""A folder for each outside service. Other code learns of them from `registry` alone."""
