"""From a Result to what people see: the commit, the pull request and the report."""
