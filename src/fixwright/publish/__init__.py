"""Where the work goes, and getting it there: the commit, the pull request and the report."""
